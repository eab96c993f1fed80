import { test as base, expect } from '@playwright/test';
import { evaluateIn, openBrowser, openTab } from './browsers.mjs';
import { startServer } from './server.mjs';

export { expect };

/** Gives `use` a stand-in for Playwright's `page`, with `url`, `evaluate` and one `goto`, in a tab of a stock browser. */
async function useTab(browser, server, use) {
  let address = 'about:blank';
  let tab;
  let isBusy = false;
  await use({
    url: () => address,
    evaluate(work, argument) {
      // Answers carry no id.
      if (isBusy) throw new Error('A test in a stock browser can evaluate only one function at a time');
      isBusy = true;
      return evaluateIn(tab, work, argument).finally(() => (isBusy = false));
    },
    async goto(url) {
      if (tab) throw new Error('A test in a stock browser can open only one page');
      address = url;
      tab = await openTab(browser, server, url);
    },
  });
  // One more order brings any error that has reached the page since the last.
  try {
    if (tab && !isBusy) await evaluateIn(tab, () => {});
  } finally {
    await tab?.close();
  }
}

export const test = base.extend({
  /** A project names an engine here to run its tests in that stock browser. Playwright's own page then stays blank. */
  engine: [undefined, { option: true, scope: 'worker' }],
  stockBrowser: [
    async ({ engine }, use) => {
      if (!engine) return use(undefined);
      const server = await startServer();
      const browser = await openBrowser(engine, server);
      await use(browser);
      await browser.close();
      await server.close();
    },
    { scope: 'worker' },
  ],
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async server({}, use) {
    const server = await startServer();
    await use(server);
    await server.close();
  },
  /** Fails any test in which an error or a rejection reaches the page. */
  async page({ page, server, stockBrowser }, use) {
    if (stockBrowser) return useTab(stockBrowser, server, use);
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
