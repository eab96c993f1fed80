// Call trees, lanes, scopes and changing tools, all at once. Time is fake, so that a run which stands still for
// minutes is known to be a deadlock.
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { BatchError, createToolPool } from '../entries/index.js';
import { Audit, decideAll } from '../testing/chaos-audit.js';
import { chaosPageTools, chaosTools, LANE_OF, REPAIRABLE } from '../testing/chaos-tools.js';
import { MAX_WAITING_WORKERS } from '../testing/chaos-workers.js';
import { fakeWorker, gate } from '../testing/pool.js';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => vi.useRealTimers());

const turn = () => new Promise((resolve) => setImmediate(resolve));
const often = (usual, times, ...others) => fc.constantFrom(...Array(times).fill(usual), ...others);

// Sandboxed code needs a browser.
const { code: _code, ...LANES } = LANE_OF;
const NAMES = ['shared', 'guarded', 'prepared', 'page', 'page_guarded', 'extra', 'extra_page', ...Object.keys(LANES)];
const node = (depth) =>
  fc.record({
    name: often('plain', 3, ...NAMES),
    act: often('answer', 20, 'wait', 'wait', 'wait', 'throw', 'throw', 'hang', 'yield', 'crash', 'fatal'),
    decision: often('approve', 4, 'reject', 'defer'),
    loose: often(false, 4, true),
    together: fc.boolean(),
    children: depth === 0 ? fc.constant([]) : fc.array(node(depth - 1), { maxLength: 2 }),
  });
const batch = fc.record({
  calls: fc.array(fc.tuple(node(3), often('none', 8, ...Object.keys(REPAIRABLE))), { minLength: 1, maxLength: 4 }),
  /** Sends all its calls to one lane. */
  only: often(undefined, 4, 'standby_lane', 'guarded_lane'),
  user: fc.nat(2),
  sequential: often(false, 4, true),
  failFast: often(false, 6, true),
  guarded: often(false, 2, true),
});
const upset = fc.record({
  what: fc.constantFrom('warm', 'warm', 'reset', 'reset', 'cancel', 'leave', 'add', 'remove', 'remove'),
  user: fc.nat(2),
  lane: fc.constantFrom(...new Set(Object.values(LANES))),
  // Counted in events and then microtasks, so that it can land between any two steps.
  afterEvents: fc.nat(60),
  afterMicrotasks: fc.nat(6),
});
const scenario = fc.record({
  batches: fc.array(batch, { minLength: 1, maxLength: 4 }),
  upsets: fc.array(upset, { maxLength: 5 }),
  setups: fc.array(often('quick', 5, 'slow', 'slow', 'throw', 'close', 'hang'), { minLength: 1, maxLength: 6 }),
  /** With no timeout, nothing but the pool itself can undo a deadlock. */
  isPatient: fc.boolean(),
  workersThatStart: often(Infinity, 12, 1, 2, 4),
  maxWorkers: fc.integer({ min: 1, max: 3 }),
  cancelGraceMs: fc.constantFrom(0, 2, 250),
});

/** Lets time pass until `promise` settles: slowly while events come, and then in leaps. */
async function runClock(pool, promise) {
  let isSettled = false;
  let quietTurns = 0;
  const unsubscribe = pool.subscribe(({ key }) => key && (quietTurns = 0));
  const settled = promise.finally(() => (isSettled = true));
  while (!isSettled) {
    await turn();
    vi.advanceTimersByTime(++quietTurns < 8 ? 1 : 1_000);
    if (quietTurns > 600) throw new Error(`Deadlock: ${JSON.stringify(pool.snapshot().calls.map(briefly))}`);
  }
  unsubscribe();
  return settled;
}

const briefly = ({ key, parent, name, phase }) => `${key} ${name} ${phase}${parent ? ` under ${parent}` : ''}`;

function auditedPool({ setups = ['quick'], workersThatStart = Infinity, ...options }) {
  const audit = new Audit({ tokens: 300, maxWorkers: options.maxWorkers, startsFail: workersThatStart < Infinity });
  let setupCount = 0;
  const factory = (script, place) =>
    audit.factory(script, (id) => {
      if (id > workersThatStart) throw new Error('No more workers');
      const tools = chaosTools({
        note: (news) => audit.hear({ ...news, worker: id }),
        close: () => worker.crash(),
        nextSetup: () => setups[setupCount++ % setups.length],
      });
      const worker = fakeWorker(tools[place]);
      return worker;
    });
  const { page, extraPage } = chaosPageTools((news) => audit.hear(news));
  const pool = createToolPool({ worker: factory('main', 'main'), pageTools: page, app: { user: 'pool' }, ...options });
  let added = 0;
  const addExtras = () => pool.add({ worker: factory(`extra ${++added}`, 'extra'), pageTools: extraPage });
  return { audit, pool, addExtras };
}

/** Numbers the calls of each tree. Where there is no timeout, only a loose child may wait to be stopped. */
function numberer(isPatient) {
  let tokens = 0;
  return function toPlan({ act, children, loose, ...rest }, isChild) {
    const isEndless = act === 'hang' || act === 'yield' || (act === 'crash' && rest.name.includes('page'));
    const mustEnd = isPatient && isEndless && !(isChild && loose);
    const planned = children.map((child) => toPlan(child, true));
    const timeoutMs = isEndless && !isPatient ? 8 : undefined;
    return { ...rest, token: tokens++, act: mustEnd ? 'wait' : act, loose, isPatient, timeoutMs, children: planned };
  };
}

function toCall(plan, flaw) {
  const json = JSON.stringify(plan);
  const call = REPAIRABLE[flaw]?.({ name: plan.name, json }) ?? { name: plan.name, arguments: json };
  return { ...plan, flaw, call: { id: `id${plan.token}`, ...call } };
}

async function play({ batches, upsets, isPatient, ...options }) {
  const approve = ({ arguments: { decision } }) => turn().then(() => ({ decision }));
  const { audit, pool, addExtras } = auditedPool({ ...options, approve, timeoutMs: isPatient ? Infinity : 40 });
  const users = [audit.follow(pool), audit.scope(pool, 'hooked'), audit.scope(pool, 'waiting', { approve: 'wait' })];
  decideAll(audit, users[2].pool, turn);
  let removeExtras = addExtras();

  const actions = {
    warm: (user, lane) => audit.tend(user, 'warm', lane),
    reset: (user, lane) => audit.tend(user, 'reset', lane),
    cancel: (_user, _lane, key) => pool.cancel(key),
    leave: (user) => user.leave?.(),
    add: () => (removeExtras ??= addExtras()),
    remove: () => (removeExtras = void removeExtras?.()),
  };
  const upsetting = [];
  async function act({ what, user, lane, afterMicrotasks }, key) {
    for (let left = afterMicrotasks; left > 0; left--) await undefined;
    await actions[what](users[user], lane, key);
  }
  let events = 0;
  const stopUpsets = pool.subscribe(({ key }) => {
    for (const one of upsets) if (one.afterEvents === events) upsetting.push(act(one, key));
    events++;
  });

  const toPlan = numberer(isPatient);
  async function runBatch({ calls, only, user, guarded, ...runOptions }) {
    const plans = calls.map(([tree, flaw]) => toCall(toPlan({ ...tree, name: only ?? tree.name }), flaw));
    const guardrails = guarded ? { input: [turn], output: [turn] } : undefined;
    const sent = plans.map(({ call }) => call);
    const results = await users[user].pool.run(sent, { ...runOptions, guardrails }).catch((error) => {
      expect(error).toBeInstanceOf(BatchError);
      return error.results;
    });
    expect(results).toHaveLength(plans.length);
    audit.judgeBatch(plans, results);
  }

  try {
    await runClock(pool, Promise.all(batches.map(runBatch)));
    stopUpsets();
    await runClock(pool, Promise.all(upsetting));
    for (const user of users) audit.checkEmpty(user);
    // For killed workers to be replaced, and failed setups to be tried again.
    await runClock(pool, new Promise((resolve) => setTimeout(resolve, 5_000)));
    const { busy, stopping } = pool.stats().workers;
    if (busy + stopping === 0) audit.workers.checkAtRest();
  } finally {
    pool.dispose();
    await turn();
    vi.clearAllTimers();
    audit.finish();
  }
  return audit;
}

const KINDS = [
  ['ok', 'timeout', 'cancelled', 'pending', 'setup_failed', 'worker_crashed', 'worker_start_failed', 'unknown_tool'],
  ['ok', 'timeout', 'cancelled', 'lane_cycle', 'not_approved', 'setup_failed'].map((ending) => `child: ${ending}`),
  ['plain', ...NAMES].map((name) => `child ran: ${name}`),
  ['slow', 'throw', 'close', 'hang'].map((how) => `setup: ${how}`),
  Object.keys(REPAIRABLE).map((flaw) => `repaired: ${flaw}`),
  ['warm', 'reset', 'told of lost state', 'standby took over', 'decided'],
  ['loose child cancelled', 'scope disposed with calls'],
].flat();

/** A batch of one call, many times over. Chance seldom brings a pool this close to its bounds on workers. */
function repeated(name, act, fields) {
  const calls = Array.from({ length: 12 }, () => [{ name, act, children: [] }, 'none']);
  return [{ batches: [{ calls, user: 0 }], upsets: [], maxWorkers: 1, cancelGraceMs: 250, ...fields }];
}
const AT_THE_BOUNDS = [
  repeated('plain', 'hang', { cancelGraceMs: 60_000 }),
  repeated('standby_lane', 'wait', { upsets: [{ what: 'reset', user: 0, lane: 'standby', afterEvents: 35 }] }),
];

// Vitest fails the run on any unhandled rejection.
test('random call trees, setups, resets, scopes and added tools keep the guarantees', async () => {
  const seen = {};
  const property = fc.asyncProperty(scenario, async (drawn) => {
    const audit = await play(drawn);
    expect(audit.faults).toEqual([]);
    Object.assign(seen, audit.seen);
  });
  await fc.assert(property, { seed: 20_261_226, numRuns: 200, examples: AT_THE_BOUNDS });
  expect(KINDS.filter((kind) => !seen[kind])).toEqual([]);
});

test('a crowd of parents holds a bounded number of workers, whatever page tools lie between them', async () => {
  const crowd = fc.record({
    path: fc.array(fc.constantFrom('plain', 'reader', 'page'), { minLength: 1, maxLength: 3 }),
    maxWorkers: fc.integer({ min: 1, max: 3 }),
  });
  const property = fc.asyncProperty(crowd, async ({ path, maxWorkers }) => {
    const answer = gate();
    const approve = () => answer.opened.then(() => ({ decision: 'approve' }));
    const { audit, pool } = auditedPool({ maxWorkers, approve, timeoutMs: Infinity });
    audit.follow(pool);
    const toPlan = numberer(true);
    const link = (children, name) => [{ name, act: 'answer', decision: 'approve', children }];
    const [tree] = [...path, 'page_guarded'].reduceRight(link, []);
    const plans = Array.from({ length: 70 }, () => toCall(toPlan(tree), 'none'));
    try {
      setTimeout(answer.open, 60_000);
      const results = await runClock(pool, pool.run(plans.map(({ call }) => call)));
      audit.judgeBatch(plans, results);
    } finally {
      pool.dispose();
      audit.finish();
    }
    expect([audit.faults, audit.seen.ok]).toEqual([[], plans.length]);
    // Those that ran when the limit was reached may wait too, and each may be stuck on one parent at each level below.
    const levels = path.filter((name) => name !== 'page').length;
    expect(audit.workers.peakParents).toBeLessThanOrEqual((MAX_WAITING_WORKERS - 1 + maxWorkers) * levels);
    expect(audit.workers.peakParents).toBeGreaterThanOrEqual(levels && MAX_WAITING_WORKERS);
  });
  const examples = [
    [{ path: ['page', 'plain'], maxWorkers: 1 }],
    [{ path: ['plain', 'page', 'reader'], maxWorkers: 2 }],
  ];
  await fc.assert(property, { seed: 20_261_226, numRuns: 6, examples });
});
