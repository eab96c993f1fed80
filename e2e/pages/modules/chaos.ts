import { BatchError } from 'toolpool';
import { Audit } from '../../../src/testing/chaos-audit.js';
import { MAX_WAITING_WORKERS } from '../../../src/testing/chaos-workers.js';
import { SandboxAudit } from './chaos-code.js';
import { NO_HURRY_MS, planner } from './chaos-plan.js';
import { MAX_WORKERS, setStage, sleep } from './chaos-stage.js';

const BATCHES_AT_ONCE = 6;
/** After each round the pool comes to rest. Every third has no timeouts and no stops, which could hide a deadlock. */
const ROUND_CALLS = 500;
const BATCHES_PER_UPSET = 12;
const ROUNDS_PER_DRILL = 40;
const CROWD = 30;
const STALL_MS = 60_000;

/** Only Chromium can be asked. */
async function heap() {
  if (!performance.memory) return undefined;
  // Comlink lets go of a worker in a finalizer, which runs between collections.
  for (let pass = 0; pass < 4; pass++) await gc({ type: 'major', execution: 'async' });
  return performance.memory.usedJSHeapSize;
}

async function runBatch(audit, { pool }, { plans, stop = 'none', stopMs, streamed, options }) {
  const calls = plans.map(({ call }) => call);
  const controller = new AbortController();
  const stopping =
    stop !== 'none' &&
    sleep(stopMs).then(() => (stop === 'abort' ? controller.abort() : pool.cancel([...audit.open.keys()][0])));
  let sent = calls.length;
  async function* stream() {
    for (sent = 0; sent < calls.length;) yield calls[sent++];
  }
  let wasStopped = false;
  const run = (source, more) =>
    pool.run(source, { ...options, signal: controller.signal, ...more }).catch((error) => {
      if (!(error instanceof BatchError)) throw error;
      wasStopped = true;
      return error.results;
    });

  let results = await run(streamed ? stream() : calls);
  if (results.some(({ status }) => status === 'pending')) {
    const approve = ({ parent, arguments: { decision } }) => ({
      decision: parent ? decision : decision.replace('defer', 'approve'),
    });
    results = await run(calls, { previous: JSON.parse(JSON.stringify(results)), approve });
    if (results.some(({ status }) => status === 'pending')) audit.fault('An approved call stayed pending');
    audit.saw('resumed');
  }
  await stopping;

  // A stream that is stopped may have yielded one call that the batch never took.
  const isWhole = results.length === sent || (streamed && wasStopped && results.length === sent - 1);
  if (!isWhole) audit.fault(`${results.length} results for ${sent} calls, from token ${plans[0].token}`);
  audit.judgeBatch(plans, results);
}

/** What random calls bring about too seldom to count on. */
async function drill(audit, { makeScope }, planChain) {
  async function inScope(scopeOptions, work) {
    const scope = makeScope({ timeoutMs: Infinity, ...scopeOptions });
    await work((plans, options) => runBatch(audit, scope, { plans, options }), scope);
    scope.leave();
  }
  for (const setup of ['throw', 'close']) await inScope({ app: { setup } }, (run) => run([planChain(['first_lane'])]));

  await inScope({ app: { setup: 'quick' } }, async (run, scope) => {
    await run([planChain(['first_lane', 'page', 'first_lane'])]);
    await run([planChain(['page', 'plain'], { act: 'yield', timeoutMs: 1 })]);
    const chains = [
      ['code', 'plain'],
      ['code', 'page', 'code'],
      ['page', 'code'],
    ];
    // In a batch, the run's timeout comes before the tool's, which a busy machine could use up.
    await run(
      chains.map((chain) => planChain(chain, { timeoutMs: NO_HURRY_MS })),
      { timeoutMs: Infinity },
    );
    await run([planChain(['plain', 'code'], { act: 'spin', timeoutMs: 500 })]);
    const setUps = audit.seen['set up'];
    await audit.tend(scope, 'warm', 'standby');
    while (audit.seen['set up'] < setUps + 2) await sleep(5);
    await run([planChain(['standby_lane'], { act: 'crash' }), planChain(['standby_lane'])]);
  });

  // More parents than may wait at once, half of them called by a page tool. Nobody approves until no more can start.
  await inScope({}, async (run, { pool }) => {
    const isFull = () => audit.workers.parents >= MAX_WAITING_WORKERS && pool.stats().workers.starting === 0;
    const full = (async () => {
      while (!isFull()) await sleep(10);
    })();
    const chain = ['page', 'plain', 'page_guarded'];
    const plans = Array.from({ length: CROWD }, (_none, index) => planChain(chain.slice(index % 2)));
    audit.workers.peakParents = 0;
    await run(plans, { approve: () => full.then(() => ({ decision: 'approve' })) });
    // Those that ran when the limit was reached may wait too.
    const { peakParents } = audit.workers;
    if (peakParents >= MAX_WAITING_WORKERS + MAX_WORKERS) audit.fault(`${peakParents} parents held a worker at once`);
    audit.saw('crowd of parents');
  });
}

export async function chaos(seed, total) {
  const audit = new Audit({ tokens: 2 * total + 1_000, maxWorkers: MAX_WORKERS });
  const stage = setStage(audit, seed);
  const { pool, users } = stage;
  const sandboxes = new SandboxAudit(audit, users.length);
  const { planBatch, planChain } = planner(seed);
  let calls = 0;
  let batches = 0;

  async function comeToRest() {
    const isQuiet = ({ workers }) => !(workers.starting + workers.busy + workers.stopping);
    while (!isQuiet(pool.stats()) || audit.unheard.size > 0) await sleep(5);
    for (const user of users) audit.checkEmpty(user);
    audit.workers.checkAtRest();
    sandboxes.checkAtRest();
  }

  async function runRound(round) {
    const isPatient = round % 3 === 2;
    const end = Math.min((round + 1) * ROUND_CALLS, total);
    const upsets = [];
    async function feed() {
      while (calls < end) {
        const batch = planBatch(end - calls, isPatient);
        calls += batch.plans.length;
        if (!isPatient && ++batches % BATCHES_PER_UPSET === 0) upsets.push(stage.upset());
        await runBatch(audit, users[batch.user], batch);
      }
    }
    await Promise.all(Array.from({ length: BATCHES_AT_ONCE }, feed));
    await Promise.all(upsets);
    await comeToRest();
    if (round % ROUNDS_PER_DRILL === 0) await drill(audit, stage, planChain).then(comeToRest);
  }

  async function unlessStalled(work) {
    const stalled = Promise.withResolvers();
    const watchdog = setTimeout(() => {
      const open = pool.snapshot().calls.map(({ arguments: _arguments, ...call }) => call);
      stalled.reject(new Error(`A round never ended: ${JSON.stringify([pool.stats(), [...audit.unheard], open])}`));
    }, STALL_MS);
    await Promise.race([work, stalled.promise]).finally(() => clearTimeout(watchdog));
  }

  let warm;
  for (let round = 0; calls < total; round++) {
    await unlessStalled(runRound(round));
    if (calls >= total / 10) warm ??= { heap: await heap(), kills: audit.seen['worker: killed'] ?? 0 };
  }
  const heapGrowth = warm.heap && (await heap()) - warm.heap;
  pool.dispose();
  audit.finish();
  const { faults, seen, peakWorkers } = audit;
  const { peakFrames, peakChannels } = sandboxes;
  const killsSinceWarm = seen['worker: killed'] - warm.kills;
  return { calls, faults, seen, peakWorkers, peakFrames, peakChannels, killsSinceWarm, heapGrowth };
}
