// Draws the batches of a chaos run. The same seed gives the same batches; how they interleave is up to the browser.

const TOOLS = { plain: 30, reader: 15, shared: 30, first_lane: 7, second_lane: 7, guarded: 9, constructor: 2 };
// Real loops are rare, since Chromium lets each burn a core for two seconds after its kill. A hang is killed too.
const ACTS = {
  answer: 800,
  wait: 100,
  throw: 60,
  fatal: 3,
  stray: 10,
  crash: 4,
  yield: 6,
  hang: 16,
  check: 2,
  spin: 0.5,
};
const IDS = { own: 80, missing: 5, blank: 5, repeated: 10 };
const FLAWS = { none: 94, cut: 2, doubled: 2, incomplete: 1, resent: 1 };
const DECISIONS = { approve: 7, reject: 2, defer: 1 };
const STOPS = { none: 88, abort: 6, cancel: 6 };

export function planner(seed) {
  let state = seed >>> 0;
  const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  function pick(weights) {
    let left = random() * Object.values(weights).reduce((sum, weight) => sum + weight);
    return Object.keys(weights).find((name) => (left -= weights[name]) < 0);
  }

  function planCall(token) {
    const [name, act, flaw, decision] = [TOOLS, ACTS, FLAWS, DECISIONS].map(pick);
    const json = JSON.stringify({ token, act, decision });
    const id = { own: `id${token}`, blank: ' ', repeated: 'again' }[pick(IDS)];
    const text = { cut: json.slice(0, -2), doubled: JSON.stringify(json) }[flaw] ?? json;
    return { token, act, flaw, decision, call: { id, name, arguments: text, incomplete: flaw === 'incomplete' } };
  }

  /** Tokens start at `first`. A call that is sent twice keeps its token, since it must still run once. */
  return function planBatch(first, most) {
    const planned = [];
    for (let size = Math.min(1 + Math.floor(random() * 20), most); size--;) {
      const last = planned.at(-1);
      const isResent = last?.flaw === 'resent' && last.call.id?.trim();
      planned.push(isResent ? { ...last, flaw: 'none' } : planCall(first + planned.length));
    }
    return {
      planned,
      stop: pick(STOPS),
      stopMs: random() * 30,
      streamed: random() < 0.15,
      options: { sequential: random() < 0.08, failFast: random() < 0.05 },
    };
  };
}
