import { onTestFinished } from 'vitest';
import { exposeTools } from '../../workers/expose-tools.js';
import { createToolPool } from '../entries/index.js';
import { recorded } from './calls.js';

export * from './calls.js';

/** Real Comlink over a `MessageChannel`, with the tools in this thread. */
export function fakeWorker(tools) {
  const { port1, port2 } = new MessageChannel();
  const { notify } = exposeTools(tools, port2);
  const worker = Object.assign(port1, {
    terminated: false,
    terminate() {
      worker.terminated = true;
      port1.close();
    },
    crash: () => notify({ toolpool: 'closing' }),
  });
  return worker;
}

/** A pool that records its events and workers. `tools` may be a function, called once for each worker. */
export function makePool(tools, options = {}) {
  const workers = [];
  const pool = createToolPool({
    worker() {
      const worker = fakeWorker(typeof tools === 'function' ? tools(() => worker) : tools);
      workers.push(worker);
      return worker;
    },
    ...options,
  });
  onTestFinished(() => pool.dispose());
  return { ...recorded(pool), workers };
}
