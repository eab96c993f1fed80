import { readFileSync } from 'node:fs';
import { expect, test } from './fixtures.js';
import { attempt, requests, STORAGE } from './pages/modules/escapes.js';
import { FAULTS, VALUES } from './sandbox-cases.js';

/** Runs each piece of code as one call. */
const runAll = (inPage, codes, toolOptions) =>
  inPage(
    async ([list, options]) => {
      const { js } = (await load('ready-made')).makeSandbox(options, { maxOutputChars: 2_000 });
      return Promise.all(list.map((code) => js(code)));
    },
    [codes, toolOptions],
  );
const contents = (results) => results.map((result) => result.content);

test('code gives its value and its console, and leaves nothing for the next call', async ({ inPage, page }) => {
  const cases = [
    ['globalThis.left = 1; return await Promise.resolve(6 * 7)', '42'],
    ['return typeof left', 'undefined'],
    ['console.log("a", { b: 1n }); console.warn(new Set([1])); return [0]', '[0]\n\nConsole:\na {"b":"1"}\n[warn] [1]'],
    ['const a = { m: new Map() }; a.m.set("a", a); return [a.m.size, a]', '[1,{"m":[["a","[Circular]"]]}]'],
    ['```js\nreturn "</script>" // the end\n```', '</script>'],
    ['(async () => { await 0; console.log("late") })()', 'Console:\nlate'],
    [
      'await new Promise((go) => setTimeout(() => { go(); throw Error("x") })); return 1',
      '1\n\nConsole:\n[uncaught] Error: x (line 1: await new Promise((go) => setTimeout(() => { go(); throw Error("x") })); return …)',
    ],
    ['async function main() { null.x }\nmain()', expect.stringMatching(/^Console:\n\[uncaught] TypeError/)],
    [
      '(async () => { for (const n of [1, 2]) await new Promise((go) => setTimeout(go, 20)); console.log("late") })()',
      'Console:\nlate',
    ],
    ['clearTimeout(setTimeout(() => {}, 1e6)); console.log(1)', 'Console:\n1'],
    ['setTimeout(() => {}, 1e6)', expect.stringContaining('Timers were still pending')],
    ['setTimeout(() => {}, 1e6); return 1', '1'],
    ['return [new Map().keys(), Promise.resolve(), {}]', '["[Map Iterator]","[Promise]",{}]'],
    ['return eval("1 + 1")', '2'],
    ['1 + 1', '2'],
    ['const a = 1', expect.stringContaining('Use `return`')],
    ['console.log("before"); null.x', expect.stringMatching(/^The tool failed: TypeError: .*\n\nConsole:\nbefore$/)],
    ['return )', expect.stringMatching(/^The tool failed: .*SyntaxError: Unexpected token '\)'/)],
    ['throw undefined', 'The tool failed: undefined'],
    ['const f = () => f(); f()', expect.stringContaining('RangeError')],
  ];
  expect(
    contents(
      await runAll(
        inPage,
        cases.map(([code]) => code),
      ),
    ),
  ).toEqual(cases.map(([, content]) => content));
  await expect(page.locator('iframe')).toHaveCount(0);
});

test('a console flood and a huge value keep their ends', async ({ inPage }) => {
  const [flood, both] = contents(
    await runAll(inPage, [
      'for (let i = 0; i < 1e6; i++) console.log(i); return "done"',
      'console.log("l".repeat(1e7)); return "v".repeat(1e7)',
    ]),
  );
  expect(flood).toMatch(/^done\n\nConsole:\n0\n1\n[^]*\[688\d{4} characters cut][^]*\n999999$/);
  expect(both).toMatch(/^v+\n\[999\d{4} characters cut]\nv+\n\nConsole:\nl+\n\[999\d{4} characters cut]\nl+$/);
  expect(Math.max(flood.length, both.length)).toBeLessThanOrEqual(2_000);
});

test('objects that share one another are shown once each, and ordinary sharing in full', async ({ inPage }) => {
  const diamonds = (pair) => `let a = 'leaf'; for (let i = 0; i < 40; i++) { const b = a; a = ${pair}; } return a`;
  const [linked, rows, ...nested] = contents(
    await runAll(inPage, [
      `const make = (kind) => Array.from({ length: 7 }, (_, index) => ({ name: kind + index }));
      const [users, groups] = [make('user'), make('group')];
      for (const user of users) user.groups = [...groups];
      for (const group of groups) group.users = new Set(users);
      console.log(users)`,
      'const address = { city: "Oslo" }; return Array.from({ length: 1000 }, () => ({ address }))',
      ...['[b, b]', 'new Map([[0, b], [1, b]])', '{ toJSON: () => [b, b] }'].map(diamonds),
    ]),
  );
  const names = linked.match(/(user|group)\d/g);
  expect([names.length, new Set(names).size]).toEqual([14, 14]);
  expect(rows).toMatch(/\[\d+ characters cut][^]*,{"address":{"city":"Oslo"}}]$/);
  expect(nested.map((text) => text.match(/\[Repeated]/g)?.length)).toEqual([39, 39, 39]);
});

test('a timeout and a cancel each remove the frame, and the next call works', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool, js, seen } = (await load('ready-made')).makeSandbox();
    const flooding = await js('for (;;) console.log("x")', { timeoutMs: 1_000 });
    const spinning = js('for (;;);');
    const { key } = await seen({ type: 'started', batch: 2 });
    const next = js('return 1');
    pool.cancel(key);
    return [codes([flooding, await spinning, await next]), document.querySelectorAll('iframe').length];
  });
  expect(observed).toEqual([['timeout', 'cancelled', 'ok'], 0]);
});

test('no request gets out, where from a plain worker each does', async ({ inPage, server }) => {
  const ways = requests(server.url);
  const attempts = Object.values(ways).map(attempt);
  expect(contents(await runAll(inPage, attempts))).toEqual(attempts.map(() => 'stopped'));
  expect(server.hits).toEqual([]);

  await inPage(async (list) => {
    for (const code of list) {
      const worker = new Worker(URL.createObjectURL(new Blob([`(async () => { ${code} })().then(postMessage)`])));
      await new Promise((resolve) => (worker.onmessage = resolve));
    }
  }, attempts);
  expect([...new Set(server.hits)]).toEqual(Object.keys(ways));
});

test('the page’s storage and channels are out of reach', async ({ inPage }) => {
  await inPage(() => {
    localStorage.secret = document.cookie = 'secret=1';
    indexedDB.open('page');
  });
  const attempts = Object.values(STORAGE).map(attempt);
  const results = await runAll(inPage, [...attempts, 'return [origin, typeof postMessage]']);
  expect(contents(results)).toEqual([...attempts.map(() => 'stopped'), '["null","undefined"]']);
});

const documented = /^Content-Security-Policy: (.*)$/m.exec(readFileSync('docs/sandbox.md', 'utf8'))[1];
const blocked = expect.stringContaining('Content Security Policy must allow');

for (const [name, cases] of [
  ['code with no return gives its value, and runs once', VALUES],
  ['an error names the line of the code', FAULTS],
]) {
  test(`${name}, under the documented CSP`, async ({ inPage, server }) => {
    server.csp = documented;
    const codes = cases.map(([code]) => code);
    const results = await runAll(inPage, codes);
    expect(results.map(({ content }, index) => [codes[index], content])).toEqual(cases);
  });
}

test('the parser is fetched at the first call, and code runs without it', async ({ inPage, page }) => {
  let fetches = 0;
  await page.route(/acorn/, (route) => (fetches++, route.abort()));
  const results = await inPage(async () => {
    window.sandbox = (await load('ready-made')).makeSandbox();
    return (await sandbox.pool.tools()).length;
  });
  expect([results, fetches]).toEqual([1, 0]);
  const answers = await inPage(() => Promise.all([sandbox.js('return 6 * 7'), sandbox.js('6 * 7')]));
  expect(contents(answers)).toEqual(['42', expect.stringContaining('Use `return`')]);
  expect(fetches).toBeGreaterThan(0);
});

test('code too long to parse on the page runs as written', async ({ inPage }) => {
  const padding = 'void 0;\n'.repeat(20_000);
  expect(contents(await runAll(inPage, [`${padding}return 1`, `${padding}1`, `${padding}null.x`]))).toEqual([
    '1',
    expect.stringContaining('Use `return`'),
    expect.stringContaining('(line 20001: null.x)'),
  ]);
});

for (const [name, csp, options, content] of [
  ['the documented CSP', documented, {}, '1'],
  ['a nonce', "default-src 'self'; script-src 'self' 'nonce-abc1'; worker-src 'self' blob:", { nonce: 'abc1' }, '1'],
  ['a CSP that blocks its script', "default-src 'self'", {}, blocked],
  ['a CSP that blocks its worker', "default-src 'self' 'unsafe-inline'", {}, blocked],
]) {
  test(`the sandbox under ${name}`, async ({ inPage, server }) => {
    server.csp = csp;
    expect(contents(await runAll(inPage, ['return 1'], options))).toEqual([content]);
  });
}
