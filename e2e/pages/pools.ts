import { createToolPool } from 'toolpool';
import { recorded } from '../../src/testing/calls.js';

export * from '../../src/testing/calls.js';

/** `variant` picks how the worker behaves at start-up: see `tools.worker.ts`. */
export function makePool({ variant = '', record = true, ...options } = {}) {
  const worker = () => new Worker(new URL('./tools.worker.ts', import.meta.url), { type: 'module', name: variant });
  const pool = createToolPool({ worker, ...options });
  return record ? recorded(pool) : { pool };
}

export const call = (name, args, id) => ({ id, name, arguments: JSON.stringify(args ?? {}) });

/** Resolves when the worker that took this Web Lock is really gone, which in Chromium is long after `terminate()`. */
export const gone = (lock) => navigator.locks.request(lock, () => {});

/** Resolves to the next message on a `BroadcastChannel`. */
export function heard(name) {
  const channel = new BroadcastChannel(name);
  return new Promise((resolve) => (channel.onmessage = ({ data }) => resolve(data))).finally(() => channel.close());
}
