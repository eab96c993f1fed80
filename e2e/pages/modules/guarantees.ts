// The eight guarantees, as scenarios that any browser can run by itself.
// Each gives what it observed; `expected` holds what every engine must show, with `hits` from the server.
import { call, codes, gone, heard, hold, makePool, rejection } from '../pools.js';

const contents = (results) => results.map((result) => result.content);

const blobUrl = () => URL.createObjectURL(new Blob());

/** Lets a call go on to its first checkpoint only once `stop` has had its worker terminated. */
async function checkAfterTerminate({ pool, seen }, stop) {
  const [url, controller] = [blobUrl(), new AbortController()];
  const calls = [call('check_then_write', { url, name: 'too-late', lock: url })];
  const batch = rejection(pool.run(calls, { signal: controller.signal }));
  const { worker } = await seen({ type: 'started' });
  await seen({ value: url });
  stop(controller);
  const { reason } = await seen({ type: 'worker_ended', worker });
  URL.revokeObjectURL(url);
  await gone(url);
  return [reason, codes((await batch).results)];
}

/** Cancels one of two calls that share a worker, while the first of them computes. */
async function cancelOneOfPair({ pool, seen }, index) {
  const url = blobUrl();
  const names = [0, 1].map((each) => (each === index ? 'too-late' : 'sibling'));
  const batch = pool.run(names.map((name) => call('check_then_write_in_pair', { url, name })));
  await seen({ value: url });
  pool.cancel((await seen({ type: 'started', index })).key);
  URL.revokeObjectURL(url);
  await seen({ type: 'worker_recovered' });
  return codes(await batch);
}

export const scenarios = {
  '1: one result per call, in call order': {
    async run({ pool, seen }) {
      const release = await hold('one');
      const batch = pool.run([call('wait', { lock: 'one' }), call('fail'), call('nope'), call('add', { a: 1 })]);
      await Promise.all([seen({ value: 'waiting' }), seen({ type: 'finished', name: 'add' })]);
      release();
      const results = await batch;
      return [codes(results), results[0].content, results[3].content];
    },
    expected: [['ok', 'tool_error', 'unknown_tool', 'ok'], 'released', '2'],
  },

  '2: a crash, a kill and dispose() all settle': {
    async run({ pool, seen }) {
      const first = await pool.run([call('close'), call('spin_briefly')]);
      const second = rejection(pool.run([call('spin')]));
      await seen({ value: 'spinning', name: 'spin' });
      pool.dispose();
      return [codes(first), codes((await second).results)];
    },
    expected: [['worker_crashed', 'timeout'], ['cancelled']],
  },

  '3: a call whose worker dies is not run again': {
    run: async ({ pool }) =>
      codes(await pool.run([call('close', { name: 'once' }), call('add', { a: 1 })], { sequential: true })),
    expected: ['worker_crashed', 'ok'],
    hits: ['once'],
  },

  '4: an endless loop and a backtracking regex time out, and the next call works': {
    options: { maxWorkers: 1 },
    async run({ pool, seen }) {
      const stuck = await pool.run([call('spin'), call('regex')], { timeoutMs: 200 });
      await seen({ type: 'worker_ended', reason: 'killed' });
      return [codes(stuck), await pool.call('add', { a: 2, b: 3 })];
    },
    expected: [['timeout', 'timeout'], 5],
  },

  '4: a tool that computes past its deadline sends nothing': {
    options: { cancelGraceMs: 0 },
    async run({ pool, seen }) {
      const results = await pool.run([call('compute_then_post', { ms: 1_500, lock: 'fenced' })], { timeoutMs: 600 });
      await seen({ type: 'worker_ended', reason: 'killed' });
      await gone('fenced');
      return codes(results);
    },
    expected: ['timeout'],
  },

  '4: nothing leaves in the grace period either': {
    options: { cancelGraceMs: 20_000 },
    async run({ pool, seen }) {
      const url = blobUrl();
      const batch = pool.run([call('post_after_revoke', { url })]);
      pool.cancel((await seen({ value: 'computing' })).key);
      URL.revokeObjectURL(url);
      await seen({ type: 'worker_recovered' });
      return codes(await batch);
    },
    expected: ['cancelled'],
  },

  '4: except a keepalive request': {
    options: { cancelGraceMs: 20_000 },
    async run({ pool, seen }) {
      const batch = pool.run([call('post_on_cancel')]);
      pool.cancel((await seen({ value: 'waiting' })).key);
      await seen({ type: 'worker_recovered' });
      return codes(await batch);
    },
    expected: ['cancelled'],
    hits: ['keepalive'],
  },

  '4: and a request from a nested worker': {
    options: { cancelGraceMs: 20_000 },
    async run({ pool, seen }) {
      const batch = pool.run([call('post_from_nested_worker')]);
      pool.cancel((await seen({ value: 'waiting' })).key);
      await seen({ type: 'worker_recovered' });
      return codes(await batch);
    },
    expected: ['cancelled'],
    hits: ['nested'],
  },

  '4: a first checkpoint stops a call whose worker was killed': {
    run: (made) => checkAfterTerminate(made, (controller) => controller.abort()),
    expected: ['killed', ['cancelled']],
  },

  '4: a first checkpoint stops a call whose pool was disposed': {
    run: (made) => checkAfterTerminate(made, () => made.pool.dispose()),
    expected: ['disposed', ['cancelled']],
  },

  '4: a first checkpoint stops a call in its grace period, and no later call of that worker': {
    async run({ pool, seen }) {
      const observed = [];
      for (const name of ['too-late', 'wanted', 'too-late', 'too-late', 'wanted']) {
        const url = blobUrl();
        const batch = pool.run([call('check_then_write_in_lane', { url, name })]);
        const { key } = await seen({ value: url });
        if (name === 'too-late') pool.cancel(key);
        URL.revokeObjectURL(url);
        observed.push([...codes(await batch), await pool.call('count')]);
      }
      return observed;
    },
    expected: [
      ['cancelled', 1],
      ['ok', 2],
      ['cancelled', 3],
      ['cancelled', 4],
      ['ok', 5],
    ],
    hits: ['wanted', 'wanted'],
  },

  '4: on a shared worker, a first checkpoint stops the cancelled call and then spares its sibling': {
    run: (made) => cancelOneOfPair(made, 0),
    expected: ['cancelled', 'ok'],
    hits: ['sibling'],
  },

  '4: on a shared worker, a first checkpoint spares the sibling and then stops the cancelled call': {
    run: (made) => cancelOneOfPair(made, 1),
    expected: ['ok', 'cancelled'],
    hits: ['sibling'],
  },

  '4: a checkpoint throws TimeoutError at every timeout, and AbortError at every cancel': {
    async run({ pool, seen }) {
      const observed = new Set();
      // The timeouts fall at every point between two of the checkpoint's probes.
      for (let round = 0; round < 24; round++) {
        const batch = pool.run([call('check_forever')], { timeoutMs: 40 + round * 3 });
        observed.add(`${codes(await batch)}: ${await pool.call('last_thrown')}`);
        if (round % 4) continue;
        const cancelled = pool.run([call('check_forever', {}, `cancel_${round}`)]);
        pool.cancel((await seen({ value: 'checking', callId: `cancel_${round}` })).key);
        observed.add(`${codes(await cancelled)}: ${await pool.call('last_thrown')}`);
      }
      // On a busy machine a call's time may be up before its tool starts.
      observed.delete('timeout: nothing');
      return [...observed].sort();
    },
    expected: ['cancelled: AbortError', 'timeout: TimeoutError'],
  },

  '4: a checkpoint throws TimeoutError in a call that reached its worker late': {
    async run({ pool }) {
      const release = await hold('stall');
      await pool.call('stall_later', { lock: 'stall', ms: 400 });
      const stalled = heard('stall');
      release();
      await stalled;
      const results = await pool.run([call('check_forever')], { timeoutMs: 1_000 });
      return [codes(results), await pool.call('last_thrown')];
    },
    expected: [['timeout'], 'TimeoutError'],
  },

  '4: a checkpoint loop stops, and its worker keeps its state': {
    async run({ pool, seen }) {
      const batch = pool.run([call('count'), call('count_on'), call('count')]);
      pool.cancel((await seen({ value: 'looping' })).key);
      const [before, loop, after] = await batch;
      const timedOut = await pool.run([call('count_on')], { timeoutMs: 100 });
      return [before.content, loop.status, after.content, codes(timedOut), await pool.call('count')];
    },
    expected: ['1', 'cancelled', '2', ['timeout'], 3],
  },

  '5: a kill takes no bystander, unless its tool shares a worker': {
    async run({ pool, seen }) {
      const release = await hold('five');
      const batch = pool.run([call('wait', { lock: 'five' }), call('shared'), call('shared', { spin: true })]);
      await seen({ value: 'waiting' });
      pool.cancel((await seen({ value: 'spinning' })).key);
      await seen({ type: 'worker_ended', reason: 'killed' });
      release();
      return codes(await batch);
    },
    expected: ['ok', 'worker_lost', 'cancelled'],
  },

  '6: an aborted batch rejects, with every result': {
    options: { maxWorkers: 1 },
    async run({ pool, seen }) {
      const controller = new AbortController();
      const calls = [call('add', { a: 1 }), call('spin'), call('post', { name: 'queued' })];
      const batch = rejection(pool.run(calls, { signal: controller.signal }));
      await seen({ value: 'spinning' });
      controller.abort('Stop');
      const { name, cause, results } = await batch;
      return [name, cause, codes(results), await pool.call('add', { a: 1 })];
    },
    expected: ['AbortError', 'Stop', ['ok', 'cancelled', 'cancelled'], 2],
  },

  '7: ids are honest': {
    async run({ pool }) {
      const results = await pool.run(['x', 'x', '', undefined].map((id, a) => call('add', { a, b: 0 }, id)));
      const ids = results.map(({ callId }) => callId.replace(/^[A-Za-z0-9]{9}$/, 'invented'));
      return [contents(results), ids, results.map((result) => result.providerCallId ?? 'absent')];
    },
    expected: [
      ['0', '1', '2', '3'],
      ['x', 'invented', 'invented', 'invented'],
      ['x', 'x', 'absent', 'absent'],
    ],
  },

  '8: validating, serialising and cutting happen in the worker': {
    async run({ pool }) {
      let longestMessage = 0;
      const { addEventListener } = Worker.prototype;
      Worker.prototype.addEventListener = function (type, listener) {
        addEventListener.call(this, type, listener);
        addEventListener.call(this, 'message', ({ data }) => {
          longestMessage = Math.max(longestMessage, JSON.stringify(data).length);
        });
      };
      const [where, huge] = await pool.run([call('where'), call('huge')]);
      Worker.prototype.addEventListener = addEventListener;
      return [
        where.content,
        huge.content.length,
        huge.content.slice(-12),
        longestMessage > 50_000,
        longestMessage < 51_000,
      ];
    },
    expected: ['"function"', 50_000, '","big":"1"}', true, true],
  },
};

export async function runScenario(name) {
  const { options, run } = scenarios[name];
  const made = makePool(options);
  try {
    return await run(made);
  } finally {
    made.pool.dispose();
  }
}
