import { test as base, expect } from '@playwright/test';
import { startServer } from './server.mjs';

export { expect };

export const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async server({}, use) {
    const server = await startServer();
    await use(server);
    await server.close();
  },
  /** Fails any test in which an error or a rejection reaches the page. */
  async page({ page }, use) {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await use(page);
    expect(errors).toEqual([]);
  },
  /** Opens the fixture page, whose globals come from `pages/main.ts`. */
  async open({ page, server }, use) {
    await use(async () => {
      await page.goto(`${server.url}/pages/`);
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
    });
  },
  /** Runs a function in the fixture page. */
  async inPage({ page, open }, use) {
    await use(async (work, argument) => {
      if (page.url() === 'about:blank') await open();
      return page.evaluate(work, argument);
    });
  },
});
