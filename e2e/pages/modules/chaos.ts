import { BatchError, createToolPool } from 'toolpool';
import { planner } from './chaos-plan.js';

const MAX_WORKERS = 4;
const BATCHES_AT_ONCE = 6;
const STALL_MS = 60_000;

/** What each act gives when nothing else gets there first. */
const OWN_ENDINGS = { answer: 'ok', wait: 'ok', stray: 'ok', throw: 'tool_error', fatal: 'tool_error' };
const INTERRUPTIONS = ['timeout', 'cancelled', 'worker_lost', 'worker_crashed'];

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The code that a call must end with if it may not run at all. */
function refusalOf({ call, flaw, decision }) {
  if (call.incomplete) return 'incomplete_call';
  if (call.name === 'constructor') return 'unknown_tool';
  if (flaw === 'cut') return 'invalid_arguments';
  if (call.name === 'guarded' && decision === 'reject') return 'not_approved';
}

function faultIn(plan, result) {
  const { call, token, act } = plan;
  const code = result.error?.code ?? result.status;
  if (result.name !== call.name || result.providerCallId !== (call.id?.trim() || undefined)) return 'mispaired';
  if (code === 'ok' && result.content.split('\n').at(-1) !== `token ${token}`) return 'another call’s answer';
  if (code !== (refusalOf(plan) ?? OWN_ENDINGS[act]) && !INTERRUPTIONS.includes(code)) return `ended as ${code}`;
}

async function heap() {
  // Comlink lets go of a worker in a finalizer, which runs between collections.
  for (let pass = 0; pass < 4; pass++) await gc({ type: 'major', execution: 'async' });
  return performance.memory.usedJSHeapSize;
}

/** A pool, and an audit of it that relies on its workers and events, not on its own counts. */
function auditedPool(report, fault) {
  const open = new Set();
  let live = 0;
  const pool = createToolPool({
    worker() {
      const worker = new Worker(new URL('../chaos.worker.ts', import.meta.url), { type: 'module' });
      report.peakWorkers = Math.max(report.peakWorkers, ++live);
      return Object.assign(worker, { terminate: () => (live--, Worker.prototype.terminate.call(worker)) });
    },
    maxWorkers: MAX_WORKERS,
    timeoutMs: 100,
    cancelGraceMs: 20,
    approve: (call) => sleep(1).then(() => ({ decision: call.arguments.decision })),
  });
  pool.subscribe(({ type, key, reason }) => {
    if (type === 'queued') open.add(key);
    else if (reason === 'killed') report.kills++;
    else if (['finished', 'failed', 'deferred'].includes(type) && !open.delete(key))
      fault(`Key ${key} was answered twice`);
    else if (['started', 'progress'].includes(type) && !open.has(key))
      fault(`Key ${key} gave ${type} after its answer`);
  });
  return { pool, open, liveWorkers: () => live };
}

export async function chaos(seed, total) {
  const report = { calls: 0, kills: 0, peakWorkers: 0, endings: {}, faults: [] };
  const fault = (text) => report.faults.length < 20 && report.faults.push(text);
  const { pool, open, liveWorkers } = auditedPool(report, fault);
  const planBatch = planner(seed);
  const [runs, fewestRuns, mostRuns] = Array.from({ length: 3 }, () => new Uint8Array(total));
  new BroadcastChannel('runs').onmessage = ({ data: token }) => runs[token]++;

  async function runBatch({ planned, stop, stopMs, streamed, options }) {
    const calls = planned.map(({ call }) => call);
    const controller = new AbortController();
    const stopping = sleep(stopMs).then(() =>
      stop === 'abort' ? controller.abort() : stop === 'cancel' && pool.cancel([...open][0]),
    );
    let sent = calls.length;
    async function* stream() {
      for (sent = 0; sent < calls.length;) yield calls[sent++];
    }
    const settle = (source, more) =>
      pool.run(source, { ...options, signal: controller.signal, ...more }).catch((error) => {
        if (!(error instanceof BatchError)) throw error;
        return error.results;
      });

    let results = await settle(streamed ? stream() : calls);
    if (results.some(({ status }) => status === 'pending')) {
      const approve = (call) => ({ decision: call.arguments.decision.replace('defer', 'approve') });
      results = await settle(calls, { previous: JSON.parse(JSON.stringify(results)), approve });
    }
    if (stop !== 'none') await stopping;

    // A stream that is stopped may have yielded one call that the batch never took.
    const isWhole =
      results.length === sent || (streamed && results.length === sent - 1 && results.some(({ error }) => error));
    if (!isWhole) fault(`${results.length} results for ${sent} calls, from token ${planned[0].token}`);
    if (new Set(results.map(({ callId }) => callId)).size < results.length) fault('A callId was repeated');
    for (const [index, result] of results.entries()) {
      const plan = planned[index];
      const code = result.error?.code ?? result.status;
      report.endings[code] = (report.endings[code] ?? 0) + 1;
      if (faultIn(plan, result)) fault(`${faultIn(plan, result)}: ${JSON.stringify([plan, result])}`);
      if (code === 'ok') fewestRuns[plan.token] = 1;
      if (!refusalOf(plan) && !result.content.includes('It did not run')) mostRuns[plan.token] = 1;
    }
  }

  async function runUntil(end) {
    let watchdog;
    const stalled = Promise.withResolvers();
    const feed = async () => {
      while (report.calls < end) {
        const batch = planBatch(report.calls, total - report.calls);
        report.calls += batch.planned.length;
        clearTimeout(watchdog);
        watchdog = setTimeout(
          () => stalled.reject(new Error(`A batch never settled: ${JSON.stringify(pool.stats())}`)),
          STALL_MS,
        );
        await runBatch(batch);
      }
    };
    await Promise.race([Promise.all(Array.from({ length: BATCHES_AT_ONCE }, feed)), stalled.promise]);
    const isQuiet = ({ workers }) => !(workers.starting + workers.busy + workers.stopping);
    const isHeard = () => fewestRuns.every((fewest, token) => runs[token] >= fewest);
    while (!isQuiet(pool.stats()) || !isHeard()) await Promise.race([sleep(10), stalled.promise]);
    clearTimeout(watchdog);
  }

  await runUntil(total / 10);
  const warm = { heap: await heap(), kills: report.kills };
  await runUntil(total);
  const heapGrowth = (await heap()) - warm.heap;

  runs.forEach(
    (count, token) => count > mostRuns[token] && fault(`Token ${token} ran ${count} times, not ${mostRuns[token]}`),
  );
  if (open.size || Object.values(pool.stats().calls).some(Boolean)) fault(`Calls were lost: ${[...open]}`);
  pool.dispose();
  if (liveWorkers()) fault(`${liveWorkers()} workers outlived the pool`);
  // Those running calls, as many being stopped, the spare, and one for each of the two lanes.
  const workerLimit = 2 * MAX_WORKERS + 1 + 2;
  return { ...report, workerLimit, killsSinceWarm: report.kills - warm.kills, heapGrowth };
}
