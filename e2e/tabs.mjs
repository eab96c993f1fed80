// Tabs of a stock Chromium, driven over the DevTools protocol alone. Playwright would keep every tab visible and
// unthrottled, and turns the back/forward cache off.
import { EventEmitter, once } from 'node:events';
import { startBrowser } from './browsers.mjs';

/** Chromium runs a hidden tab's chained timers once a minute, after five minutes unless told otherwise. */
const THROTTLE_SOON = '--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/2';

/** Gives `send`, for a command, and `next`, for a session's next event of some name. */
function connect([, , , commands, answers]) {
  const messages = new EventEmitter();
  let [lastId, unread] = [0, ''];
  answers.setEncoding('utf8').on('data', (chunk) => {
    const parts = (unread + chunk).split('\0');
    unread = parts.pop();
    for (const message of parts.map((part) => JSON.parse(part))) {
      messages.emit(message.id ?? `${message.sessionId} ${message.method}`, message);
    }
  });
  return {
    async send(method, params, sessionId) {
      commands.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
      const [{ result, error }] = await once(messages, lastId);
      if (error) throw new Error(`${method}: ${error.message}`);
      return result;
    },
    next: async (method, sessionId) => (await once(messages, `${sessionId} ${method}`))[0].params,
  };
}

async function openTab(browser, url) {
  const { targetId } = await browser.send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await browser.send('Target.attachToTarget', { targetId, flatten: true });
  const send = (method, params) => browser.send(method, params, sessionId);
  const next = (method) => browser.next(method, sessionId);
  const goTo = (address) => Promise.all([next('Page.loadEventFired'), send('Page.navigate', { url: address })]);
  await send('Page.enable');
  await goTo(url);
  return {
    /** Calls an export of one of the page's modules, and gives the value. */
    async run(module, name, ...args) {
      const expression = `load('${module}').then((module) => module.${name}(...${JSON.stringify(args)}))`;
      const options = { expression, awaitPromise: true, returnByValue: true };
      const { result, exceptionDetails } = await send('Runtime.evaluate', options);
      if (exceptionDetails) throw new Error(result.description);
      return result.value;
    },
    hide: () => browser.send('Target.createTarget', { url: 'about:blank' }),
    freeze: () => send('Page.setWebLifecycleState', { state: 'frozen' }),
    resume: () => send('Page.setWebLifecycleState', { state: 'active' }),
    goTo,
    /** Fails unless the page comes out of the back/forward cache. */
    async goBack() {
      const { entries, currentIndex } = await send('Page.getNavigationHistory');
      const [navigated, refusal] = [next('Page.frameNavigated'), next('Page.backForwardCacheNotUsed')];
      await send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex - 1].id });
      if ((await navigated).type === 'BackForwardCacheRestore') return;
      throw new Error(`The page was not cached: ${JSON.stringify((await refusal).notRestoredExplanations)}`);
    },
  };
}

export function startTabs() {
  const { child, close } = startBrowser('chromium', '--remote-debugging-pipe', THROTTLE_SOON);
  const browser = connect(child.stdio);
  return { open: (url) => openTab(browser, url), close };
}
