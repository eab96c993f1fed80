// Sandboxed code that calls tools. Each export gives what it observed, as JSON.
import { createToolPool } from 'toolpool';
import { javascriptTool } from 'toolpool/sandbox';
import { call, codes, gate, hold, recorded, rejection, tool, until } from '../pools.js';

// `token` is appOnly, and `missing` does not exist.
const LISTED = 'add echo-back fail odd_values post guarded_post slow hang post_later hide js token missing'.split(' ');

const isEnd = ({ type }) => type === 'finished' || type === 'failed';

function makeCodePool({ tools = LISTED, timeoutMs, nonce, pageTools, ...options } = {}) {
  const made = recorded(
    createToolPool({
      worker: () => new Worker(new URL('../code.worker.ts', import.meta.url), { type: 'module' }),
      pageTools: { js: javascriptTool({ tools, timeoutMs, nonce }), ...pageTools },
      maxWorkers: 2,
      ...options,
    }),
  );
  const js = async (code, runOptions) => (await made.pool.run([call('js', { code })], runOptions))[0];
  const leftOver = () => made.pool.snapshot().calls.length + document.querySelectorAll('iframe').length;
  return { ...made, js, leftOver };
}

/** Runs each piece of code as one call. Gives its status and content, and how many calls and frames it left. */
export async function runAll(list, options) {
  const { pool, js, leftOver } = makeCodePool(options);
  const results = [];
  for (const code of list) {
    const { status, content } = await js(code);
    results.push([status, content, leftOver()]);
  }
  pool.dispose();
  return results;
}

/** The most calls that the pool had at once, and whether the application's own call got through meanwhile. */
export async function flood(code) {
  const { pool, js, seen, leftOver } = makeCodePool({ timeoutMs: 60_000 });
  let [open, most] = [0, 0];
  pool.subscribe(({ type }) => (most = Math.max(most, (open += Number(type === 'queued') - Number(isEnd({ type }))))));
  const flooding = js(code);
  await seen({ type: 'started', name: 'add' });
  const own = await pool.call('add', { a: 1 });
  const { status, content } = await flooding;
  const observed = { status, content, own, most, leftOver: leftOver() };
  pool.dispose();
  return observed;
}

export async function tenAtOnce(timeoutMs) {
  const [all, overdue] = [gate(), gate()];
  let arrivals = 0;
  // None of the nine returns until all have started, and the tenth is being asked about.
  const arrive = () => (++arrivals === 10 && all.open(), all.opened);
  const { pool, js } = makeCodePool({
    tools: ['meet', 'guarded_post'],
    timeoutMs,
    pageTools: { meet: tool(({ n }) => arrive().then(() => n), { concurrency: 9 }) },
    approve: () => (arrive(), overdue.opened.then(() => ({ decision: 'approve' }))),
  });
  await pool.tools();
  const running = js(`
    const nine = Array.from({ length: 9 }, (_, n) => tools.meet({ n }));
    return Promise.all([...nine, tools.guarded_post({ name: 'approved' })])`);
  await all.opened;
  // The code's timeout has to pass, and only time shows that.
  setTimeout(overdue.open, timeoutMs + 500);
  const { status, content } = await running;
  pool.dispose();
  return [status, content];
}

export async function stop() {
  const release = await hold('stop');
  const { pool, js, events, leftOver } = makeCodePool({ approve: 'wait' });
  const stopping = new AbortController();
  const running = js(
    `const calls = [1, 2, 3].map((n) => tools.post_later({ lock: 'stop', name: 'running' + n }));
    await Promise.allSettled([...calls, tools.guarded_post({ name: 'asking' })]);
    for (;;) await tools.post({ name: 'afterwards' }).catch(() => {});`,
    { signal: stopping.signal },
  );
  const isWaiting = ({ progress, phase }) => progress === 'waiting' || phase === 'awaiting_approval';
  await until(pool, ({ calls }) => calls.filter(isWaiting).length === 4);
  stopping.abort();
  await rejection(running);
  const observed = {
    results: codes(events.filter(isEnd).map(({ result }) => result)),
    leftOver: leftOver(),
  };
  // The children go on, or their worker is gone, before this lock is granted again.
  release();
  await navigator.locks.request('stop', () => {});
  await js('await tools.post({ name: "next" })');
  pool.dispose();
  return observed;
}

/** The code looks for the secret itself, and says only whether it found it, so its own result passes the guardrail. */
export async function findSecret(places, isGuarded) {
  const guardrail = (_call, { content }) => (content.includes('sk-secret') ? { reject: 'It held a key.' } : undefined);
  const { pool, js } = makeCodePool({ guardrails: { output: isGuarded ? [guardrail] : [] } });
  const { content } = await js(`
    async function holds(value) {
      if (value instanceof Blob) return holds(await value.text());
      if (value instanceof Map || value instanceof Set) return holds([...value]);
      if (Object(value) !== value) return String(value).includes('sk-secret');
      for (const key of Object.getOwnPropertyNames(value)) if ((await holds(key)) || (await holds(value[key]))) return true;
      return false;
    }
    const found = {};
    for (const place of ${JSON.stringify(places)}) {
      const got = await tools.hide({ place }).catch((error) => error);
      found[place] = (await holds(got)) ? 'read' : (got.code ?? 'not there');
    }
    return found`);
  pool.dispose();
  return JSON.parse(content);
}

/** What a pool tells the model of the tool, and what a scope does, whose code then calls a tool outside it. */
export async function inScope() {
  const { pool } = makeCodePool();
  const scope = pool.scope({ tools: ['js', 'add', 'unlisted'] });
  const describe = async (from) => (await from.tools()).find(({ name }) => name === 'js');
  const code = 'return [await tools.add({ a: 1 }), await tools.post({ name: "outside" }).catch(({ code }) => code)]';
  const observed = {
    inPool: await describe(pool),
    inScope: await describe(scope),
    content: (await scope.run([call('js', { code })]))[0].content,
  };
  pool.dispose();
  return observed;
}
