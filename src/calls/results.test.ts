import { toStandardJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { createToolPool, output } from '../entries/index.js';
import { codes, makePool, named, never, tool } from '../testing/pool.js';

const runOne = async (run, options) => (await makePool({ it: tool(run) }, options).pool.run(named('it')))[0];

test.each(['nope', '', 'constructor', '__proto__', 'then', 'toString', 'x'.repeat(1e6), null, 5])(
  'an unknown name lists the tools that exist (%#)',
  async (name) => {
    const { pool } = makePool({ echo: tool(() => 'hi') });
    const results = await pool.run([{ name }, { name: 'echo' }, null]);
    expect(codes(results)).toEqual(['unknown_tool', 'ok', 'unknown_tool']);
    expect(results[0].content).toMatch(/The tools are: echo\.$/);
  },
);

test('ids are kept when usable, and invented ones never pass for the provider’s', async () => {
  const { pool } = makePool({ echo: tool((args) => args) });
  const ids = ['a', undefined, '', ' ', null, 'a'];
  const results = await pool.run(ids.map((id, n) => ({ id, name: 'echo', arguments: { n } })));
  expect(results.map((result) => JSON.parse(result.content).n)).toEqual([0, 1, 2, 3, 4, 5]);
  expect(results.map((result) => 'providerCallId' in result)).toEqual([true, false, false, false, false, true]);
  expect(results[0].callId).toBe('a');
  for (const { callId } of results.slice(1)) expect(callId).toMatch(/^[A-Za-z0-9]{9}$/);
  expect(new Set(results.map((result) => result.callId)).size).toBe(6);
});

test('a call sent twice runs once, but only within a batch and only with an id', async () => {
  let runs = 0;
  const { pool } = makePool({ count: tool(() => ++runs) });
  const twice = ['{"a":1,"b":2}', '{"b": 2, "a": 1}'].map((text) => ({ id: 'x', name: 'count', arguments: text }));
  const [first, second] = await pool.run(twice);
  expect([first.content, second.content, second.providerCallId]).toEqual(['1', '1', 'x']);
  expect(second.callId).not.toBe('x');
  await pool.run(twice);
  await pool.run([{ name: 'count' }, { name: 'count' }]);
  expect(runs).toBe(4);
});

test('calls with different ids are never one call, even where each id comes twice', async () => {
  const run = vi.fn();
  const { pool } = makePool({ it: tool(run) });
  await pool.run(['a', 'b'].flatMap((id) => [1, 2].map((n) => ({ id, name: 'it', arguments: { n } }))));
  expect(run).toHaveBeenCalledTimes(4);
});

test('a cut-off call never runs', async () => {
  const run = vi.fn();
  const { pool } = makePool({ it: tool(run) });
  expect(codes(await pool.run([{ name: 'it', arguments: '{}', incomplete: true }]))).toEqual(['incomplete_call']);
  expect(run).not.toHaveBeenCalled();
});

test.each([
  ['Anthropic', { type: 'tool_use', id: 'a', name: 'it', input: { only: 'drafts' } }],
  ['Gemini', { id: 'a', name: 'it', args: { only: 'drafts' } }],
  ['OpenAI Responses', { type: 'function_call', id: 'fc_1', call_id: 'a', name: 'it', arguments: '{"only":"drafts"}' }],
])('a call in the shape of %s is refused, and never runs', async (_provider, call) => {
  const run = vi.fn();
  const { pool } = makePool({ it: tool(run) });
  const [result] = await pool.run([call]);
  expect(result).toMatchObject({ error: { code: 'invalid_arguments' }, content: expect.stringContaining('calls()') });
  expect(run).not.toHaveBeenCalled();
});

test.each([
  ['zod', z.object({ n: z.number(), unit: z.string().default('m') })],
  ['valibot', toStandardJsonSchema(v.object({ n: v.number(), unit: v.optional(v.string(), 'm') }))],
])('a %s schema is declared, names the wrong field and applies defaults', async (_name, input) => {
  const { pool } = makePool({ it: tool((args) => args, { input }) });
  const [good, bad] = await pool.run([{ n: 1 }, { n: 'x' }].map((args) => ({ name: 'it', arguments: args })));
  expect(good.content).toBe('{"n":1,"unit":"m"}');
  expect(bad).toMatchObject({ error: { code: 'invalid_arguments' }, content: expect.stringContaining('\nn: ') });
  expect((await pool.tools())[0].inputSchema).toMatchObject({ type: 'object', required: ['n'] });
});

test('a schema that gives no JSON Schema fails tools() with the fix, and can still be called', async () => {
  const { pool } = makePool({ it: tool(() => 1, { input: v.object({}) }) });
  await expect(pool.tools()).rejects.toThrow(/input of it .*toStandardJsonSchema/);
  expect(await pool.call('it')).toBe(1);
});

const unreadable = Proxy.revocable({}, {});
unreadable.revoke();

test.each([
  [new RangeError('too far'), 'too far'],
  [new RangeError(), 'RangeError'],
  [new DOMException('gave up', 'AbortError'), 'gave up'],
  ['text', 'text'],
  ['', 'Error'],
  [undefined, 'undefined'],
  [null, 'null'],
  [Symbol('odd'), 'Symbol(odd)'],
  [{ status: 404 }, '{"status":404}'],
  [Object.create(null), '{}'],
])('a throw of anything is that call’s error (%#)', async (thrown, message) => {
  const result = await runOne(() => Promise.reject(thrown));
  expect(result).toMatchObject({
    status: 'error',
    content: `The tool failed: ${message}`,
    error: { code: 'tool_error' },
  });
});

test('a throw that cannot even be read is an error too', async () => {
  expect((await runOne(() => Promise.reject(unreadable.proxy))).error.code).toBe('tool_error');
});

test('the application gets an error’s name, stack and cause, and the model does not', async () => {
  const result = await runOne(() => Promise.reject(new TypeError('outer', { cause: new Error('inner') })));
  expect(result.error).toMatchObject({ name: 'TypeError', stack: expect.any(String), cause: { message: 'inner' } });
  expect(result.content).toBe('The tool failed: outer');
});

test.each([
  ['as it is', 'as it is'],
  ['', '(no output)'],
  [' \n', '(no output)'],
  [undefined, '(no output)'],
  [() => {}, '(no output)'],
  [null, 'null'],
  [{ text: 'not an output', run() {} }, '{"text":"not an output"}'],
  [output({ data: { n: 1n } }), '{"n":"1"}'],
])('a returned value becomes text (%#)', async (value, content) => {
  expect(await runOne(() => value)).toMatchObject({ status: 'ok', content });
});

test('an image given as a data URL becomes plain base64', async () => {
  const result = await runOne(() =>
    output({ images: [{ mediaType: 'image/png', base64: 'data:image/png;base64,AAAA' }] }),
  );
  expect(result.images).toEqual([{ mediaType: 'image/png', base64: 'AAAA' }]);
});

test('output() carries images and data', async () => {
  const images = [{ mediaType: 'image/png', base64: 'AAAA' }];
  const result = await runOne(() => output({ text: 'chart', images, data: new Set([1]) }));
  expect(result).toMatchObject({ content: 'chart', images, data: [1] });
  expect(JSON.parse(JSON.stringify(result))).toStrictEqual(result);
});

test('a value whose getter throws is an error', async () => {
  const value = { toJSON: () => JSON.parse('{') };
  expect((await runOne(() => value)).error.code).toBe('tool_error');
});

test('outputs and errors are cut', async () => {
  const long = `head${'x'.repeat(1e6)}tail`;
  for (const run of [() => long, () => Promise.reject(new Error(long))]) {
    const { content } = await runOne(run, { maxOutputChars: 100 });
    expect(content).toMatch(/headx+\n\[9999\d\d characters cut]\nx+tail$/);
    expect(content.length).toBeLessThanOrEqual(100);
  }
});

test('past 10,000 waiting calls, the rest end at once', async () => {
  const { pool, seen } = makePool({ hang: tool(never) }, { pageTools: { ok: tool(() => 1) } });
  const controller = new AbortController();
  const batch = pool.run(Array(10_001).fill({ name: 'hang' }), { signal: controller.signal }).catch((error) => error);
  expect(await seen({ type: 'failed' })).toMatchObject({
    index: 10_000,
    result: { error: { code: 'limit_exceeded' } },
  });
  await expect(pool.call('ok')).rejects.toMatchObject({ code: 'limit_exceeded' });
  controller.abort();
  expect(new Set(codes((await batch).results.slice(0, -1)))).toEqual(new Set(['cancelled']));
});

test('app reaches tools, and no result or event', async () => {
  const { pool, events } = makePool({ it: tool((_args, { app }) => app.token.length) }, { app: { token: 'secret' } });
  expect((await pool.run(named('it')))[0].content).toBe('6');
  expect(await pool.call('it', {}, { app: { token: 'secret!' } })).toBe(7);
  expect(JSON.stringify(events)).not.toContain('secret');
});

test.each([
  [{ worker: undefined }, 'Expected worker to be a function, got undefined'],
  [{ maxWorkers: 0 }, 'Expected maxWorkers to be a whole number above 0, got 0'],
  [{ timeout: 5 }, 'Unknown option timeout. Did you mean timeoutMs?'],
  [{ guardrail: {} }, 'Unknown option guardrail. Did you mean guardrails?'],
  [{ guardrails: { inputs: [] } }, 'Expected guardrails to be { input, output }, each a list of functions, got object'],
  [{ timeoutMs: '5' }, 'Expected timeoutMs to be a number above 0, got "5"'],
  [{ cancelGraceMs: NaN }, /cancelGraceMs/],
  [{ app: { log() {} } }, /app/],
  [{ guardrails: { input: () => {} } }, /guardrails/],
  [{ pageTools: { 'a.b': tool(never) } }, /a tool name .* got "a.b"/],
  [{ pageTools: { a: {} } }, /a\.run/],
  [{ pageTools: { a: tool(never, { input: { type: 'object' } }) } }, /a\.input .*jsonSchema/],
])('a bad option is a TypeError that names it (%#)', (options, message) => {
  const make = () => createToolPool({ worker: never, ...options });
  expect(make).toThrow(TypeError);
  expect(make).toThrow(message);
});

test('run refuses what is not a list of calls', async () => {
  await expect(makePool({}).pool.run({ name: 'one' })).rejects.toThrow(/calls to be an iterable/);
});
