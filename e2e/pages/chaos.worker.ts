import { FatalError, serveTools } from 'toolpool/worker';
import { aborted, never, tool } from '../../src/testing/calls.js';

// A channel of its own, since a terminated worker's last messages to the page are dropped.
const runs = new BroadcastChannel('runs');

const ACTS = {
  answer() {},
  wait: () => new Promise((resolve) => setTimeout(resolve, 2)),
  throw: () => Promise.reject(new Error('Thrown')),
  fatal: () => Promise.reject(new FatalError('Fatal')),
  stray: () => void Promise.reject(new Error('Stray')),
  crash: () => (self.close(), never()),
  yield: ({ signal }) => aborted(signal).then(() => signal.throwIfAborted()),
  hang: never,
  check({ checkpoint }) {
    for (;;) checkpoint();
  },
  spin() {
    for (;;);
  },
};

async function run({ token, act }, context) {
  runs.postMessage(token);
  context.progress(token);
  await ACTS[act](context);
  return `token ${token}`;
}

serveTools({
  plain: tool(run),
  reader: tool(run, { readOnly: true }),
  shared: tool(run, { concurrency: 8 }),
  first_lane: tool(run, { lane: 'first' }),
  second_lane: tool(run, { lane: 'second', setup: async () => {} }),
  guarded: tool(run, { needsApproval: true }),
});
