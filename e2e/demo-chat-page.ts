import { test as base } from './demo-page.js';
import { expect } from './fixtures.js';

export const PROVIDERS = ['openai', 'anthropic'];
export const primes = (below) => ({ name: 'count_primes', args: { below } });
export const user = (content) => ({ role: 'user', content });
/** A message that tells a stand-in provider what to answer. */
export const script = (calls, fields) => JSON.stringify({ calls, ...fields });

export const test = base.extend({
  /** The chat's own parts. A request that is not for loopback is blocked, and fails the test. */
  async chat({ page, server }, use) {
    const strays = [];
    await page.route(
      ({ hostname }) => !['127.0.0.1', 'localhost'].includes(hostname),
      (route) => (strays.push(route.request().url()), route.abort()),
    );
    await use({
      problem: page.locator('.problem').last(),
      status: page.locator('#model-status'),
      /** The history in the last request. */
      sent: () => server.modelRequests.at(-1).body.messages.filter(({ role }) => role !== 'system'),
      resume: () => fetch(`${server.url}/hit/resume`),
    });
    expect(strays).toEqual([]);
  },
});
