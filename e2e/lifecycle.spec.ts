// Timeouts in a tab that is hidden, frozen, or in the back/forward cache.
import { setTimeout as sleep } from 'node:timers/promises';
import { test as base, expect } from './fixtures.js';
import { startTabs } from './tabs.mjs';

const test = base.extend({
  async openTab({ server }, use) {
    const tabs = startTabs();
    await use(() => tabs.open(`${server.url}/pages/`));
    await tabs.close();
  },
});

for (const [when, start] of [
  ['after many short calls', 'startShortCalls'],
  ['for a call made deep in a chain of timers', 'startTimerChain'],
]) {
  test(`in a hidden tab, the timeout and the kill come before a throttled timer, ${when}`, async ({ openTab }) => {
    // A failure waits for the throttled timer twice.
    test.setTimeout(180_000);
    async function race() {
      const tab = await openTab();
      await tab.run('lifecycle', start);
      await tab.hide();
      return tab.run('lifecycle', 'outcome');
    }
    // Throttled timers run on the minute, which may fall within one race but not within two in a row.
    let order = await race();
    if (order.includes('control')) order = await race();
    expect(order).toEqual(['timeout', 'killed']);
  });
}

const TIMEOUT_MS = 3_000;

for (const [where, leave, comeBack] of [
  ['in the back/forward cache', (tab, server) => tab.goTo(`${server.url}/pages/?elsewhere`), (tab) => tab.goBack()],
  ['in a frozen page', (tab) => tab.freeze(), (tab) => tab.resume()],
]) {
  test(`time ${where} is not running time`, async ({ openTab, server }) => {
    const expected = { awaits: 'ok', loops: 'ok', fetches: 'ok', hangs: 'timeout' };
    const tab = await openTab();
    await tab.run('lifecycle', 'startCalls', Object.keys(expected), TIMEOUT_MS);
    await leave(tab, server);
    await sleep(TIMEOUT_MS + 1_000);
    await comeBack(tab);
    expect(await tab.run('lifecycle', 'outcome')).toEqual(expected);
    expect(server.hits).toEqual(['back']);
  });
}
