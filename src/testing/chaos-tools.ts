// The tools of the chaos run and of the property test of call trees. A call's arguments are its plan:
// `{ token, act, decision, children?, together? }`, and its tool's `name`. A child may have a `timeoutMs`, or be
// `loose`: its parent does not wait for it.
import { FatalError } from '../shared/errors.js';
import { aborted, never, tool } from './calls.js';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The lane of each tool that has one. Scopes share `second`, and have their own copy of the others. */
export const LANE_OF = {
  first_lane: 'first',
  guarded_lane: 'first',
  second_lane: 'second',
  standby_lane: 'standby',
  page_lane: 'page',
  extra_lane: 'extra',
  code: 'sandbox',
};
export const PAGE_LANES = ['page', 'sandbox'];
export const SHARED_LANES = ['second'];

const ACTS = {
  answer() {},
  wait: () => sleep(2),
  throw: ({ token }) => Promise.reject(new Error(`Thrown by ${token};`)),
  fatal: ({ token }) => Promise.reject(new FatalError(`Thrown by ${token};`)),
  stray: () => void Promise.reject(new Error('Stray')),
  crash: (_plan, _context, close) => (close(), never()),
  yield: (_plan, { signal }) => (signal.throwIfAborted(), aborted(signal).then(() => signal.throwIfAborted())),
  hang: never,
  check(_plan, { checkpoint }) {
    for (;;) checkpoint();
  },
  spin() {
    for (;;);
  },
};

const SETUPS = {
  quick() {},
  slow: () => sleep(30),
  throw: () => Promise.reject(new Error('Its setup threw')),
  close: (close) => (close(), never()),
  hang: never,
};

/**
 * The tools of each place. `note` takes what the audit should hear, `close` ends the worker, and `nextSetup` says how
 * a `setup` goes, unless its `app` does.
 */
export function chaosTools({ note, close, nextSetup }) {
  async function callChild(child, { call }) {
    const text = await call(child.name, child, { timeoutMs: child.timeoutMs }).catch(({ message }) => message);
    const token = /^(?:token|Thrown by) (\d+);/.exec(text)?.[1];
    if (token && Number(token) !== child.token) note({ fault: `Child ${child.token} got the answer of ${token}` });
  }

  async function run(plan, context) {
    const { token, act, children = [], together } = plan;
    note({ ran: token });
    context.progress(token);
    const awaited = children.filter((child) => !child.loose);
    if (together) await Promise.all(awaited.map((child) => callChild(child, context)));
    else for (const child of awaited) await callChild(child, context);
    for (const child of children) if (child.loose) void callChild(child, context);
    await ACTS[act](plan, context, close);
    return `token ${token};`;
  }

  const setupFor = (lane) =>
    async function setup({ app }) {
      const how = app.setup ?? nextSetup();
      note({ setup: how });
      await SETUPS[how](close);
      note({ setUp: { lane, user: app.user } });
      return { lane, user: app.user };
    };

  async function runInLane(plan, context) {
    const { state, app, signal } = context;
    if (state.user !== app.user && !SHARED_LANES.includes(state.lane)) {
      note({ fault: `${app.user} was given the ${state.lane} lane of ${state.user}` });
    }
    // Nothing can end a page tool that ignores its signal, so there the lane moves on without it.
    const isAbandoned = state.lane === 'page' && state.running?.aborted;
    if (state.running && !isAbandoned) note({ fault: `The ${state.lane} lane ran two calls at once` });
    state.running = signal;
    try {
      return await run(plan, context);
    } finally {
      if (state.running === signal) state.running = undefined;
    }
  }

  const lane = (name, standby) => ({ name, setup: setupFor(name), standby });
  const first = lane('first');
  return {
    main: {
      plain: tool(run),
      reader: tool(run, { readOnly: true }),
      shared: tool(run, { concurrency: 8 }),
      guarded: tool(run, { needsApproval: true }),
      prepared: tool(run, { setup: setupFor() }),
      first_lane: tool(runInLane, { lane: first }),
      guarded_lane: tool(runInLane, { lane: first, needsApproval: true }),
      second_lane: tool(runInLane, { lane: 'second', setup: setupFor('second') }),
      standby_lane: tool(runInLane, { lane: lane('standby', true) }),
    },
    page: {
      page: tool(run),
      page_guarded: tool(run, { needsApproval: true }),
      page_lane: tool(runInLane, { lane: lane('page') }),
    },
    // These two are added and removed while calls run.
    extra: { extra: tool(run), extra_lane: tool(runInLane, { lane: lane('extra') }) },
    extraPage: { extra_page: tool(run) },
  };
}

/** The page's tools. Where a worker would close, they hang. */
export function chaosPageTools(note) {
  const { page, extraPage } = chaosTools({ note, close() {}, nextSetup: () => 'slow' });
  return { page, extraPage };
}

/** The ways in which a model garbles a call that still has one reading. */
export const REPAIRABLE = {
  doubled: ({ name, json }) => ({ name, arguments: JSON.stringify(json) }),
  comma: ({ name, json }) => ({ name, arguments: `${json.slice(0, -1)},}` }),
  fenced: ({ name, json }) => ({ name, arguments: `\`\`\`json\n${json}\n\`\`\`` }),
  misnamed: ({ name, json }) => ({ name: `functions.${name.toUpperCase()}`, arguments: json }),
};
