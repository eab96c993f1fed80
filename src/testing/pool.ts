import { onTestFinished } from 'vitest';
import { exposeTools } from '../../workers/expose-tools.js';
import { createToolPool } from '../index.js';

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
  const events = [];
  const pool = createToolPool({
    worker() {
      const worker = fakeWorker(typeof tools === 'function' ? tools(() => worker) : tools);
      workers.push(worker);
      return worker;
    },
    ...options,
  });
  pool.subscribe((event) => events.push(event));
  onTestFinished(() => pool.dispose());

  /** The first event, past or future, that has these fields. */
  const seen = (fields) => {
    const matches = (event) => Object.entries(fields).every(([name, value]) => event[name] === value);
    return new Promise((resolve) => {
      if (events.some(matches)) resolve(events.find(matches));
      else pool.subscribe((event) => matches(event) && resolve(event));
    });
  };
  return { pool, workers, events, seen };
}

export const tool = (run, fields = {}) => ({ description: 'A tool.', run, ...fields });
export const never = () => new Promise(() => {});
export const aborted = (signal) => new Promise((resolve) => signal.addEventListener('abort', resolve));
export const codes = (results) => results.map((result) => result.error?.code ?? result.status);
export const named = (...names) => names.map((name, index) => ({ id: `id${index}`, name }));
export const rejection = (promise) =>
  promise.then(
    () => Promise.reject(new Error('Expected a rejection')),
    (error) => error,
  );

export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
