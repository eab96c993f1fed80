// Sandboxed code that may call tools, beside `pool.call` and QuickJS. Each of our turns pays for a new frame, and each
// of QuickJS's for a new context in a module that is already compiled.
import { getQuickJS } from 'quickjs-emscripten';
import { javascriptTool } from 'toolpool/sandbox';
import { toolpool } from './contenders.js';

const CALLS = 1_000;
const IN_TURN = `
  let sum = 0;
  for (let call = 0; call < ${CALLS}; call++) sum = await tools.add({ a: sum, b: 1 });
  return sum`;
const ROWS = `
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647);
  const rows = Array.from({ length: 200000 }, (_, id) => ({ id, region: 'r' + (random() % 500), amount: random() % 100000 }));
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(row.region)) groups.set(row.region, []);
    groups.get(row.region).push(row);
  }
  const totals = Array.from(groups, ([region, members]) => ({
    region,
    top: members.sort((a, b) => b.amount - a.amount || a.id - b.id)[0].id,
    total: members.reduce((sum, { amount }) => sum + amount, 0),
  }));
  return JSON.stringify(totals.sort((a, b) => b.total - a.total).slice(0, 10))`;

/** Median milliseconds of each, which take turns to go first and must agree. The first round warms up. */
async function compare(rounds, turns) {
  const samples = { ours: [], theirs: [] };
  for (let round = 0; round <= rounds; round++) {
    const answers = new Set();
    for (const name of round % 2 ? ['ours', 'theirs'] : ['theirs', 'ours']) {
      const start = performance.now();
      answers.add(String(await turns[name]()));
      if (round) samples[name].push(performance.now() - start);
    }
    if (answers.size > 1) throw new Error(`The answers differ: ${[...answers].join(' and ')}`);
  }
  const median = (name) => samples[name].toSorted((a, b) => a - b)[Math.floor(rounds / 2)];
  return { ours: median('ours'), theirs: median('theirs') };
}

export async function code() {
  const { pool, all, close } = await toolpool(1, { pageTools: { js: javascriptTool({ tools: ['add'] }) } });
  const quickjs = await getQuickJS();
  const sandboxed = (body) => async () => (await all('js', [{ code: body }]))[0].content;
  const besideQuickJS = (body) => ({ ours: sandboxed(body), theirs: () => quickjs.evalCode(`(() => {${body}})()`) });
  async function fromPage() {
    let sum = 0;
    for (let call = 0; call < CALLS; call++) sum = await pool.call('add', { a: sum, b: 1 });
    return sum;
  }
  const medians = {
    calls: await compare(11, { ours: sandboxed(IN_TURN), theirs: fromPage }),
    rows: await compare(11, besideQuickJS(ROWS)),
    trivial: await compare(21, besideQuickJS('return 1')),
  };
  close();
  return medians;
}
