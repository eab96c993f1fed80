// Draws the batches of a chaos run. The same seed gives the same batches; how they interleave is up to the browser.
import { REPAIRABLE } from '../../../src/testing/chaos-tools.js';
import { dice } from './chaos-dice.js';

const LANES = { first_lane: 4, guarded_lane: 1, second_lane: 4, standby_lane: 4, page_lane: 2, extra_lane: 1 };
const OTHERS = { guarded: 6, prepared: 2, page: 4, page_guarded: 2, extra: 2, extra_page: 1 };
// Sandboxed code is rare, since its frame costs as much as hundreds of other calls.
const TOOLS = { plain: 24, reader: 12, shared: 28, constructor: 2, code: 0.05, ...LANES, ...OTHERS };
// Trees are rare, so their calls go more often to where they can wait for one another.
export const TREE_TOOLS = { plain: 6, shared: 3, code: 0.5, ...LANES, ...OTHERS };
const ENDING_ACTS = { answer: 800, wait: 100, throw: 60, fatal: 3, stray: 10, crash: 3 };
// Real loops are rare, since Chromium lets each burn a core for two seconds after its kill. A hang is killed too.
const ACTS = { ...ENDING_ACTS, yield: 6, hang: 14, check: 2, spin: 0.5 };
const LOOSE_ACTS = { answer: 2, wait: 2, yield: 5, hang: 1 };
const IDS = { own: 80, missing: 5, blank: 5, repeated: 10 };
const FLAWS = { none: 92, cut: 2, incomplete: 1, resent: 1, doubled: 1, comma: 1, fenced: 1, misnamed: 1 };
const DECISIONS = { approve: 7, reject: 2, defer: 1 };
const STOPS = { none: 88, abort: 6, cancel: 6 };
/** For a call at each level of a tree, the chance that it has children. */
const BRANCHING = [0.04, 0.35, 0.2, 0];
/** Nothing can stop a loop on the page, and there is no worker to close or to report a stray rejection. */
const ON_PAGE = { spin: 'hang', check: 'yield', crash: 'throw', stray: 'answer' };

/** Code has no signal, `checkpoint` or `FatalError`. */
const IN_CODE = { check: 'spin', yield: 'hang', crash: 'throw', fatal: 'throw', stray: 'answer' };

/** For a child, a tool's own timeout comes before the run's, so it takes this to outlast it. JSON has no `Infinity`. */
export const NO_HURRY_MS = 1e9;

export function planner(seed) {
  const { random, pick } = dice(seed);
  let tokens = 0;

  /** A patient call has no timeout, so only the pool itself can undo a deadlock. */
  function planTree(isPatient, level) {
    const isParent = random() < BRANCHING[level];
    const name = pick(isParent || level > 0 ? TREE_TOOLS : TOOLS);
    const loose = level > 0 && random() < 0.2;
    const drawn = pick(loose ? LOOSE_ACTS : isPatient ? ENDING_ACTS : ACTS);
    const act = (name.includes('page') && ON_PAGE[drawn]) || (name === 'code' && IN_CODE[drawn]) || drawn;
    const plan = { token: tokens++, name, act, decision: pick(DECISIONS), isPatient };
    const [hurried, patient] = name === 'code' ? [undefined, NO_HURRY_MS] : [40, undefined];
    if (level > 0) Object.assign(plan, { loose, timeoutMs: isPatient ? patient : hurried });
    if (!isParent) return plan;
    const children = Array.from({ length: 1 + Math.floor(random() * 3) }, () => planTree(isPatient, level + 1));
    return { ...plan, children, together: random() < 0.5 };
  }

  function toCall(plan, flaw, id) {
    const { name } = plan;
    const json = JSON.stringify(plan);
    const call = REPAIRABLE[flaw]?.({ name, json }) ?? { name, arguments: flaw === 'cut' ? json.slice(0, -2) : json };
    return { ...plan, flaw, call: { id, ...call, incomplete: flaw === 'incomplete' } };
  }

  function planCall(isPatient) {
    const plan = planTree(isPatient, 0);
    return toCall(plan, pick(FLAWS), { own: `id${plan.token}`, blank: ' ', repeated: 'again' }[pick(IDS)]);
  }

  /** A call that is sent twice keeps its token, since it must still run once. */
  function planBatch(most, isPatient) {
    const plans = [];
    for (let size = Math.min(1 + Math.floor(random() * 20), most); size--;) {
      const last = plans.at(-1);
      const isResent = last?.flaw === 'resent' && last.call.id?.trim();
      plans.push(isResent ? { ...last, flaw: 'none' } : planCall(isPatient));
    }
    const options = { sequential: random() < 0.08, failFast: random() < 0.05 };
    return {
      plans,
      user: Math.floor(random() * 3),
      stop: isPatient ? 'none' : pick(STOPS),
      stopMs: random() * 30,
      streamed: random() < 0.15,
      options: isPatient ? { ...options, timeoutMs: Infinity } : options,
    };
  }

  /** A call to the first of `names`, which calls the next, and so on. `last` adds to the plan of the last. */
  function planChain([name, ...rest], last) {
    const plan = { token: tokens++, name, act: 'answer', decision: 'approve' };
    if (rest.length === 0) return toCall({ ...plan, ...last }, 'none');
    const { call: _call, ...child } = planChain(rest, last);
    return toCall({ ...plan, children: [child] }, 'none');
  }

  return { planBatch, planChain };
}
