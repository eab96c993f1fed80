// Nested calls and scopes, as scenarios that any browser can run by itself.
// Each gives what it observed; `expected` holds what every engine must show, with `hits` from the server.
import { call, codes, gate, gone, makePool, rejection, tool, until } from '../pools.js';

const contents = (results) => results.map((result) => result.content);

function addAskUser(pool) {
  const answer = gate();
  pool.add({ pageTools: { ask_user: tool(() => answer.opened, { appOnly: true, timeoutMs: Infinity }) } });
  return answer.open;
}

export const scenarios = {
  'a worker gets a token from an appOnly page tool, which a model cannot call': {
    async run({ pool, events }) {
      pool.add({ pageTools: { token: tool(() => `secret-of-${typeof document}`, { appOnly: true }) } });
      const results = await pool.run([call('post_with_token'), call('token')]);
      return [codes(results), JSON.stringify([results, events]).includes('secret')];
    },
    expected: [['ok', 'unknown_tool'], false],
    hits: ['secret-of-object'],
  },

  'a tool asks the user, and waits past its own timeout': {
    async run({ pool, seen }) {
      const answer = addAskUser(pool);
      const batch = pool.run([call('order')]);
      await seen({ type: 'started', name: 'ask_user' });
      // This starts later and is allowed longer, so its timeout comes after the one that `order` has.
      const later = await pool.run([call('hang')], { timeoutMs: 1_500 });
      answer('tea');
      return [codes(later), contents(await batch)];
    },
    expected: [['timeout'], ['Ordered tea']],
  },

  // A port cannot be copied, so it shows that the page moved it.
  'what a child transfers is moved on to its parent': {
    run: async ({ pool }) => contents(await pool.run([call('read_port')])),
    expected: ['moved'],
  },

  'with one worker, parents and children all finish': {
    options: { maxWorkers: 1 },
    async run({ pool, events }) {
      const results = await pool.run([1, 2, 3, 4].map(() => call('leaves', { depth: 2 })));
      return [contents(results), events.filter(({ type }) => type === 'finished').length];
    },
    expected: [['4', '4', '4', '4'], 28],
  },

  'Stop ends a parent and every child, and no request leaves afterwards': {
    options: { approve: 'wait' },
    async run({ pool, events, seen }) {
      addAskUser(pool);
      const [url, stop] = [URL.createObjectURL(new Blob()), new AbortController()];
      const batch = rejection(pool.run([call('stubborn_parent', { url })], { signal: stop.signal }));
      const isAsking = ({ phase }) => phase === 'awaiting_approval';
      await Promise.all([seen({ value: 'computing' }), seen({ type: 'started', name: 'ask_user' })]);
      const { key } = (await until(pool, ({ calls }) => calls.some(isAsking))).calls.find(isAsking);

      stop.abort();
      URL.revokeObjectURL(url);
      const wasApproved = pool.decide(key, { decision: 'approve' });
      const { name } = await batch;
      await Promise.all(['parent', 'child', 'grandchild'].map(gone));
      const ends = events.flatMap(({ result }) => (result ? `${result.name} ${result.status}` : []));
      return [name, wasApproved, ends.sort(), pool.snapshot().calls];
    },
    expected: [
      'AbortError',
      false,
      [
        'ask_user cancelled',
        'busy_grandchild cancelled',
        'guarded_post cancelled',
        'post ok',
        'stubborn_child cancelled',
        'stubborn_parent cancelled',
      ],
      [],
    ],
    hits: ['before'],
  },

  'two scopes have separate lane state, unless they share the lane': {
    async run({ pool }) {
      const [one, two, sharing] = [pool.scope(), pool.scope(), pool.scope({ sharedLanes: ['state'] })];
      const counts = [];
      for (const user of [one, one, two, one, pool, sharing]) counts.push(await user.call('count'));
      one.dispose();
      return [counts, await two.call('count')];
    },
    expected: [[1, 2, 1, 3, 1, 2], 2],
  },
};

export async function runScenario(name) {
  const { options, run } = scenarios[name];
  const worker = () => new Worker(new URL('../nested.worker.ts', import.meta.url), { type: 'module' });
  const made = makePool({ worker, ...options });
  try {
    return await run(made);
  } finally {
    made.pool.dispose();
  }
}
