// Each measure gives milliseconds by contender: the median of rounds in which the contenders take turns.
import { COLD, comlink, mainThread, sleep, startComlink, threads, times, toolpool, workerPool } from './contenders.js';

/** Chromium lets a terminated loop burn a core for two seconds, which must not fall on the next contender. */
export const AFTER_KILL_MS = 2_300;
const SUM = { a: 1, b: 2 };
const WIDE = { steps: 80_000, width: 4_000 };
const TIGHT = { steps: 4_000_000, width: 20 };

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The longest that the page's main thread is kept from a message, while `work` runs. */
export async function longestStall(work) {
  const { port1, port2 } = new MessageChannel();
  const nextTask = () => new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
  let [longest, working] = [0, true];
  const measuring = (async () => {
    for (let last = performance.now(); working;) {
      await nextTask();
      const now = performance.now();
      [longest, last] = [Math.max(longest, now - last), now];
    }
  })();
  await work();
  working = false;
  await measuring;
  port1.close();
  return longest;
}

/** The first round warms up and is dropped. Each round starts with the next contender. */
export async function interleave(rounds, turns) {
  const names = Object.keys(turns);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const name of times(names.length, (turn) => names[(turn + round) % names.length])) {
      const sample = await turns[name]();
      if (round) samples[name].push(sample);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(samples[name])]));
}

/** Gives the same turn to every contender. */
async function race(rounds, workers, turn, threadsOptions) {
  const field = {
    toolpool: await toolpool(workers),
    comlink: await comlink(workers),
    workerpool: await workerPool(workers),
    threads: await threads(workers, threadsOptions),
    main: mainThread(),
  };
  const turns = Object.entries(field).map(([name, contender]) => [name, () => turn(contender, name)]);
  const medians = await interleave(rounds, Object.fromEntries(turns));
  for (const contender of Object.values(field)) await contender.close();
  return medians;
}

export function oneCall() {
  const calls = 300;
  return race(31, 1, async ({ all }) => {
    const total = await timed(async () => {
      for (let call = 0; call < calls; call++) await all('add', [SUM]);
    });
    return total / calls;
  });
}

export function burst() {
  const list = times(2_000, (a) => ({ a, b: 1 }));
  return race(11, 2, ({ all }, name) => timed(() => all(name === 'toolpool' ? 'add_shared' : 'add', list)));
}

export function cpuBound() {
  const list = times(16, () => ({ steps: 30_000 }));
  return race(11, 2, ({ all }) => timed(() => all('compute', list)));
}

export function waiting() {
  const list = times(10, () => ({ ms: 200 }));
  return race(5, 2, ({ all }) => timed(() => all('wait', list)), { concurrency: 10 });
}

/** The longest that the page's main thread was kept from a timer. */
export function hugeOutput() {
  return race(5, 1, async ({ all }, name) => {
    let [longest, last] = [0, performance.now()];
    const ticking = setInterval(
      () => ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]),
    );
    const [value] = await all('huge', [{}]);
    // The others leave the page to make the text for the model.
    if (name !== 'toolpool') JSON.stringify(value).slice(0, 50_000);
    await sleep(20);
    clearInterval(ticking);
    return longest;
  });
}

/** About 5 MB of JSON, nested `levels` deep in all. The rows themselves take four levels. */
function rowsAsJson(levels = 4) {
  const rows = times(40_000, (id) => ({
    id,
    name: `Customer ${id}`,
    email: `customer${id}@example.com`,
    balance: ((id * 7_919) % 100_000) / 100,
    active: id % 3 === 0,
    tags: ['new', `t${id % 50}`],
  }));
  return '{"kind":"group","inner":'.repeat(levels - 4) + JSON.stringify({ rows }) + '}'.repeat(levels - 4);
}

/** The page's longest stall from `run` to the result, and for `JSON.parse` of the same text, by kind of call. */
export async function bigArguments() {
  const { pool, close } = await toolpool(1);
  async function compare(text, args, options) {
    async function run() {
      const [result] = await pool.run([{ id: 'call', name: 'accept', arguments: args }], options);
      if (result.status !== 'ok') throw new Error(result.content);
    }
    // Each turn starts without the garbage of the one before.
    const turn = (work) => () => (gc(), longestStall(work));
    return interleave(9, { toolpool: turn(run), parse: turn(() => JSON.parse(text)) });
  }
  const [flat, deep] = [rowsAsJson(), rowsAsJson(199)];
  const medians = {
    text: await compare(flat, flat),
    deep: await compare(deep, deep),
    object: await compare(flat, JSON.parse(flat)),
    guarded: await compare(flat, flat, { guardrails: { input: [() => {}] } }),
  };
  close();
  return medians;
}

export async function afterTimeout() {
  const [ours, theirs] = [await toolpool(1), await workerPool(1)];
  const settled = async (sample) => (await sleep(AFTER_KILL_MS), sample);
  const medians = await interleave(9, {
    async toolpool() {
      await ours.pool.run([{ name: 'spin' }], { timeoutMs: 100 });
      return settled(await timed(() => ours.all('add', [SUM])));
    },
    async comlink() {
      let started;
      const sample = await timed(() => (started = startComlink()).api.add(SUM));
      started.worker.terminate();
      await sleep(100);
      return sample;
    },
    async workerpool() {
      await theirs.pool
        .exec('spin')
        .timeout(100)
        .catch(() => {});
      return settled(await timed(() => theirs.all('add', [SUM])));
    },
  });
  await Promise.all([ours.close(), theirs.close()]);
  return medians;
}

/** From making a pool to its first result. `schemaless` is toolpool with a worker that does not load zod. */
export function firstResult() {
  async function turn(start) {
    let contender;
    const sample = await timed(() => (contender = start(1)).all('add', [SUM]));
    await contender.close();
    await sleep(100);
    return sample;
  }
  const turns = Object.entries(COLD).map(([name, start]) => [name, () => turn(start)]);
  return interleave(21, Object.fromEntries(turns));
}

export async function checkpoint() {
  const { pool, all, close } = await toolpool(1);
  const next = (type) =>
    new Promise((resolve) => {
      const unsubscribe = pool.subscribe((event) => event.type === type && (unsubscribe(), resolve(event)));
    });
  const run = (name, args) => () => timed(() => all(name, [args]));
  const speed = await interleave(15, {
    plain: run('compute', WIDE),
    checking: run('compute_checking', WIDE),
    tightPlain: run('compute', TIGHT),
    tightChecking: run('compute_checking', TIGHT),
  });
  const stops = [];
  for (let round = 0; round < 21; round++) {
    const started = next('started');
    void pool.run([{ name: 'compute_checking', arguments: { steps: 1e12 } }]);
    const { key } = await started;
    // Lands the cancel at every point between two probes.
    await sleep(100 + round * 4);
    stops.push(await timed(() => Promise.all([next('worker_recovered'), pool.cancel(key)])));
  }
  close();
  return {
    ...speed,
    step: speed.plain / WIDE.steps,
    tightStep: speed.tightPlain / TIGHT.steps,
    slowestStop: Math.max(...stops),
  };
}

/** Time per call, by the size of the batch. */
export async function scaling(name) {
  const { all, close } = await toolpool(2);
  const turns = [100, 1_000, 10_000].map((size) => {
    const list = times(size, (a) => ({ a, b: 1 }));
    return [size, async () => (await timed(() => all(name, list))) / size];
  });
  const medians = await interleave(7, Object.fromEntries(turns));
  close();
  return medians;
}
