import { startModel } from '../scripts/model-server.mjs';
import { test as base } from './fixtures.js';

const SETUP_TIMEOUT_MS = 30 * 60_000;

export const test = base.extend({
  model: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const model = await startModel();
      await use(model);
      await model.stop();
    },
    { scope: 'worker', timeout: SETUP_TIMEOUT_MS },
  ],
});
