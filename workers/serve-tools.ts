import { describeThrown } from '../src/shared/errors.js';
import { checkOptions, FLAG } from '../src/shared/options.js';
import type { Tools } from '../src/shared/tool.js';
import { exposeTools } from './expose-tools.js';
import { fenceFetch } from './fence.js';
import { tryProbing } from './probe.js';

export interface ServeOptions {
  /** Whether `fetch` is wrapped so that a cancelled call sends nothing. Default true. */
  fence?: boolean;
}

let serving = false;
/** Set on the worker's scope, where another copy of this module finds it. */
const SERVED = Symbol.for('toolpool.served');

/** Serves tools to the pool that started this worker. Returns them, for `createToolPool<typeof tools>`. */
export function serveTools<Served extends Tools>(tools: Served, options: ServeOptions = {}): Served {
  checkOptions(options, { fence: FLAG });
  if (typeof WorkerGlobalScope === 'undefined') {
    throw new TypeError('serveTools runs in a worker. On the page, use `import type` for its tools');
  }
  if (serving) throw new TypeError('serveTools was already called in this worker. Pass it all the tools at once');
  // WebKit runs a worker's script again when a lazy chunk imports from it. A second listener would run each call twice.
  if (SERVED in self) return tools;
  const { runner, notify } = exposeTools(tools, self);
  serving = true;
  Object.assign(self, { [SERVED]: true });
  tryProbing();
  if (options.fence !== false) fenceFetch(runner);

  const reportStray = (event: Event, thrown: unknown): void => {
    event.preventDefault();
    // A cancelled call's loose promises reject with its own signal's reason, which is no news.
    const isCancel = [runner.last, ...runner.running.values()].some(
      (call) => call?.stopped && call.stopped.reason === thrown,
    );
    if (!isCancel) notify({ toolpool: 'stray', error: describeThrown(thrown) });
  };
  self.addEventListener('error', (event) => reportStray(event, event.error ?? event.message));
  self.addEventListener('unhandledrejection', (event) => reportStray(event, event.reason));

  // A worker that closes itself fires no event on the page.
  const close = self.close.bind(self);
  self.close = () => {
    notify({ toolpool: 'closing' });
    close();
  };
  return tools;
}
