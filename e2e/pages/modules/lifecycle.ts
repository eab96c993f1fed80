// The page's half of `lifecycle.spec.ts`. Each scenario is started, the test hides or freezes the tab, and `outcome`
// tells how it went. Nothing here opens a socket or holds a lock, which would change how Chromium treats the tab.
import { call, codes, gate, makePool } from '../pools.js';

const worker = () => new Worker(new URL('../lifecycle.worker.ts', import.meta.url), { type: 'module' });
const TIMEOUT_MS = 2_000;
/** In a throttled tab, the last link of a new chain of timers that Chromium still runs on time. */
const LAST_FREE_LINK = 5;

let ending;
export const outcome = () => ending;

/** A timer that is set from a message, and so belongs to no chain. */
function unchainedSleep(ms) {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  return new Promise((resolve) => (port1.onmessage = () => (port1.close(), setTimeout(resolve, ms))));
}

/** Starts an endless chain of timers. `nextTick()` resolves at its next link. */
function controlChain() {
  let tick = gate();
  const link = () => {
    tick.open('tick');
    tick = gate();
    setTimeout(link, 10);
  };
  link();
  return () => tick.opened;
}

/** A hidden tab runs other timers once a second, so a chain that misses such a turn is throttled. */
async function untilThrottled(nextTick) {
  while (await Promise.race([nextTick(), unchainedSleep(1_100)]));
}

/** Runs an endless loop, and lists its result and its kill as they come, until `control` resolves. */
async function raceEndlessLoop({ pool, seen }, control) {
  const order = [];
  const result = pool.run([call('spin')], { timeoutMs: TIMEOUT_MS }).then((results) => order.push(...codes(results)));
  const killed = seen({ type: 'started', name: 'spin' })
    .then((started) => seen({ type: 'worker_ended', worker: started.worker }))
    .then(({ reason }) => order.push(reason));
  await Promise.race([Promise.all([result, killed]), control.then(() => order.push('control'))]);
  pool.dispose();
  return [...order];
}

export async function startShortCalls() {
  const made = makePool({ worker });
  await made.pool.tools();
  const nextTick = controlChain();
  ending = (async () => {
    await new Promise((resolve) => document.addEventListener('visibilitychange', resolve));
    for (let turn = 0; turn < 40; turn++) await made.pool.run([call('short', { ms: 200 })], { timeoutMs: 1_000 });
    return raceEndlessLoop(made, nextTick());
  })();
}

export async function startTimerChain() {
  const made = makePool({ worker });
  await made.pool.tools();
  ending = (async () => {
    await untilThrottled(controlChain());
    const nextLink = () => new Promise((resolve) => setTimeout(resolve));
    for (let link = 0; link < LAST_FREE_LINK; link++) await nextLink();
    return raceEndlessLoop(made, nextLink());
  })();
}

/** Resolves once every tool is running. All but `hangs` end soon after they have been frozen for their whole timeout. */
export async function startCalls(names, timeoutMs) {
  const { pool, seen } = makePool({ worker });
  // Starts the workers, so that no call spends its time waiting for the others to begin.
  await pool.run(names.map(() => call('short', { ms: 500 })));
  ending = pool
    .run(
      names.map((name) => call(name, { frozenMs: timeoutMs })),
      { timeoutMs },
    )
    .then((results) => Object.fromEntries(codes(results).map((code, index) => [names[index], code])));
  await Promise.all(names.map((name) => seen({ name, value: 'running' })));
}
