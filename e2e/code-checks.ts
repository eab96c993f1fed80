// What code that calls tools must do in every engine. `run(module, name, ...args)` calls an export in the page.
import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { attempt, requests, STORAGE } from './pages/modules/escapes.js';

const policies = readFileSync('docs/sandbox.md', 'utf8').matchAll(/^Content-Security-Policy: (.*)$/gm);
export const [CSP_WITHOUT_TOOLS, CSP_WITH_TOOLS] = Array.from(policies, ([, policy]) => policy);

const caught = (code) => `try { await ${code} } catch (error) { return error.code + ': ' + error.message }`;
const refused = (value, why) => [caught(`tools.post(${value})`), 'ok', new RegExp(`^invalid_arguments: .*${why}`)];
const tooBig = (value) => [caught(`tools.post(${value})`), 'ok', /^limit_exceeded: The arguments are over/];
const waited = (what) => `Console:\n[${what} outlasted the code, and had to be waited for. Use \`await\`.]`;

const CALLS = [
  ['return await tools.add({ a: 1, b: 2 })', 'ok', '3'],
  ['tools.add({ a: "41" })', 'ok', '42'],
  ['const { add } = tools; return Promise.all([1, 2].map((a) => add({ a })))', 'ok', '[2,3]'],
  ['return tools["echo-back"]({ value: [new Date(0), { a: undefined }] })', 'ok', '["1970-01-01T00:00:00.000Z",{}]'],
  ['return [typeof (await tools["echo-back"]()), await tools["echo-back"]({ value: "1" })]', 'ok', '["undefined","1"]'],
  ['return tools.odd_values()', 'ok', '{"date":"1970-01-01T00:00:00.000Z","map":{"a":"1"},"set":[1]}'],
  ['return (await Promise.all(Array.from({ length: 500 }, (_, a) => tools.add({ a })))).at(-1)', 'ok', '500'],
  ['const tools = 1; return tools', 'ok', '1'],
  [caught('tools.add({})'), 'ok', /^invalid_arguments: /],
  [caught('tools.guarded_post({ name: "unapproved" })'), 'ok', /^not_approved: /],
  [caught('tools.js({ code: "1" })'), 'ok', /^tool_error: js would wait for ever/],
  [
    'return tools.fail().catch((e) => [e instanceof Error, e.code, e.message, "cause" in e, /http|Private/.test(e.stack)])',
    'ok',
    '[true,"tool_error","It broke",false,false]',
  ],
  ['\nawait tools.fail()', 'error', 'The tool failed: ToolError: It broke (line 2: await tools.fail())'],
  ['return )', 'error', /SyntaxError: .* \(line 1: return \)\)$/],
  ...['unlisted', 'token', 'missing'].map((name) => [
    caught(`tools.${name}()`),
    'ok',
    new RegExp(`^unknown_tool: There is no tool named "${name}". The tools are: add, (?!.*unlisted)`),
  ]),
];

const ARGUMENTS = [
  refused('{ f() {} }', '"f" is a function'),
  refused('{ n: NaN }', '"n" is NaN'),
  refused('{ n: 1n }', '"n" is a bigint'),
  refused('{ s: Symbol() }', '"s" is a symbol'),
  refused('{ list: [1, undefined] }', 'item 1 is undefined'),
  refused('{ map: new Map() }', '"map" is of type Map'),
  refused('{ bytes: new Uint8Array(1) }', 'of type Uint8Array'),
  refused('{ when: new Date(NaN) }', 'an invalid Date'),
  refused('{ name: Promise.resolve() }', 'needs `await`'),
  refused('{ get a() { throw Error("Oops") } }', 'Oops'),
  refused('((a) => (a.a = a))({})', '(circular|cyclic)'),
  refused('{}, {}', 'one object'),
  refused('[1]', 'got an array'),
  tooBig('{ text: "x".repeat(1e8) }'),
  tooBig('{ text: "é".repeat(9e6) }'),
  tooBig('Array(300).fill().reduce((inner) => ({ inner }), {})'),
  tooBig('Array(1e5).fill().reduce((inner) => ({ inner }), {})'),
  tooBig('Array(60).fill().reduce((a) => ({ a, b: a }), { text: "x".repeat(1e3) })'),
];

const FORGOTTEN = [
  ['tools.post({ name: "one" }); return "done"', 'ok', `done\n\n${waited('1 tool call (post)')}`],
  [
    '[1].forEach(async () => { await tools.slow({ ms: 1200 }); await new Promise((go) => setTimeout(go, 30)); await tools.post({ name: "two" }) }); return 1',
    'ok',
    `1\n\n${waited('1 tool call (slow)')}`,
  ],
  ['async function main() { return tools.slow({ ms: 1200 }) }\nmain()', 'ok', 'slept'],
  ['const sum = tools.add({ a: 1 }); return { sum }', 'ok', `{"sum":"[Promise]"}\n\n${waited('1 tool call (add)')}`],
  ['tools.fail(); return 1', 'ok', /Use `await`.]\n\[uncaught] ToolError: It broke \(line 1/],
  [
    'return Promise.race([tools.hang(), tools.add({ a: 1 })])',
    'ok',
    '2\n\nConsole:\n[1 tool call (hang) had to be cancelled, and may have had effects.]',
  ],
  ['await Promise.all([tools.hang(), tools.fail()])', 'error', /It broke[^]*1 tool call \(hang\) had to be cancelled/],
];

const TOO_MANY = /^The tool failed: The code was stopped for making over 10000 tool calls/;
const ENDLESS = [
  ['console.log("before"); for (;;) tools.hang()', 'error', /over 10000 tool calls[^]*before/],
  ['for (;;) try { await tools.post({ f() {} }) } catch {}', 'error', TOO_MANY],
  ['for (;;) await Promise.allSettled(Array.from({ length: 99 }, () => tools.unlisted()))', 'error', TOO_MANY],
  ['const text = "x".repeat(5e6); for (;;) tools.hang({ text })', 'error', /too many large tool calls/],
];

// The code shares its worker with the port, so it can always get hold of it.
const withPort = (code) => `
  let port;
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (...args) { port = this; postMessage.apply(this, args); };
  await tools.add({ a: 1 });
  ${code};
  await new Promise(() => {});`;
const FORGED = [
  ...[
    'port.postMessage(null)',
    'port.postMessage({ id: 1, name: ["post"], json: "{}" })',
    'port.postMessage({ id: 1, name: "token", json: { form: "clone" } })',
    'port.postMessage({ order: "start", args: [] }); port.postMessage({ id: 1, name: "post", json: "{}" })',
    'port.postMessage({ id: 1, name: "post", json: " ".repeat(2e7) })',
    'for (let id = 0; id < 2e4; id++) port.postMessage({ id, name: "hang", json: "{}" })',
    'for (;;) port.postMessage(0)',
  ].map((code) => [withPort(code), 'error', /stopped for tampering/]),
  [
    withPort('for (let id = 0; id < 2e4; id++) port.postMessage({ id, name: "unlisted", json: "{}" })'),
    'error',
    TOO_MANY,
  ],
  [withPort('port.postMessage({ text: "x".repeat(1e6) }); tools.post({ name: "after" })'), 'ok', /^x{50000}$/],
];

/** Each case is code, a status and content. None may leave a call or a frame behind, and the next call must work. */
async function expectCases(run, given, options = {}) {
  const cases = [...given, ['tools.add({ a: 1 })', 'ok', '2']];
  const codes = cases.map(([code]) => code);
  const results = await run('code', 'runAll', codes, options);
  const matching = (content) => (content instanceof RegExp ? expect.stringMatching(content) : content);
  expect(results.map((result, index) => [codes[index], ...result])).toEqual(
    cases.map(([code, status, content]) => [code, status, matching(content), 0]),
  );
}

const expecting =
  (cases, hits = []) =>
  async (run, server) => {
    await expectCases(run, cases);
    expect(server.hits).toEqual(hits);
  };

export const CODE_CHECKS = {
  'code calls the tools that it was given, and no others': expecting(CALLS),
  'code cannot pass arguments that JSON would mangle, or huge ones': expecting(ARGUMENTS),
  'code that forgets to await has its calls finished, and is told': expecting(FORGOTTEN, ['one', 'two']),
  'code that calls tools without end is stopped': expecting(ENDLESS),
  'code that forges messages is stopped, and reaches no other tool': expecting(FORGED),

  async 'code that floods the pool leaves room for the application'(run) {
    const code = 'for (;;) await Promise.allSettled(Array.from({ length: 3000 }, () => tools.add({ a: 1 })))';
    const { most, ...observed } = await run('code', 'flood', code);
    expect(observed).toEqual({ status: 'error', content: expect.stringMatching(TOO_MANY), own: 2, leftOver: 0 });
    // The code's own call, its children, and the application's.
    expect(most).toBeGreaterThan(1);
    expect(most).toBeLessThanOrEqual(102);
  },

  async 'code that waits for ever times out, with its children'(run) {
    const cases = ['await tools.hang()', 'tools.hang(); for (;;);'].map((code) => [
      code,
      'timeout',
      /may have had effects/,
    ]);
    await expectCases(run, cases, { timeoutMs: 3_000 });
  },

  async 'code runs ten tools at once, one of which waits for approval past the timeout'(run, server) {
    expect(await run('code', 'tenAtOnce', 3_000)).toEqual(['ok', '[0,1,2,3,4,5,6,7,8,200]']);
    expect(server.hits).toEqual(['approved']);
  },

  async 'code and every child end at Stop, and no request leaves afterwards'(run, server) {
    expect(await run('code', 'stop')).toEqual({ results: Array(5).fill('cancelled'), leftOver: 0 });
    expect(server.hits).toEqual(['next']);
  },

  async 'code cannot read what an output guardrail rejects, or was never shown'(run) {
    const shown = ['start', 'middle', 'end', 'row', 'key', 'map', 'data', 'thrown'];
    const each = (places, found) => Object.fromEntries(places.map((place) => [place, found]));
    const expected = {
      ...each(shown, 'output_guardrail'),
      ...each(['cause', 'arrayField', 'blob', 'nowhere'], 'not there'),
      thrownCause: 'tool_error',
    };
    expect(await run('code', 'findSecret', Object.keys(expected), true)).toEqual(expected);
    expect(await run('code', 'findSecret', shown, false)).toEqual(each(shown, 'read'));
  },

  async 'code with tools has no network or storage of its own'(run, server) {
    const attempts = Object.values({ ...requests(server.url), ...STORAGE });
    await expecting(attempts.map((code) => [attempt(code), 'ok', 'stopped']))(run, server);
  },

  async 'code’s frame can also keep a worker, with modules, big buffers and cancel flags'(run) {
    const uncaught = expect.stringContaining('Uncaught in the worker');
    expect(await run('launcher', 'liveLong', 50)).toEqual({
      sum: 32e6,
      bytesLeftOnPage: 0,
      stops: 50,
      errors: [uncaught, uncaught],
      frames: 0,
    });
  },
};
