import { toStandardJsonSchema } from '@valibot/to-json-schema';
import fc from 'fast-check';
import * as v from 'valibot';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { jsonSchema } from '../../entries/json-schema.js';
import { codes, makePool, never, tool } from '../../testing/pool.js';

const echo = (input, fields) => tool((args) => args, { input, ...fields });
const ADD = z.object({
  item: z.string(),
  n: z.number().optional(),
  gift: z.boolean().optional(),
  tags: z.array(z.string()).optional(),
});
const LIST = z.object({ folder: z.string().default('inbox') });
const tools = { add: echo(ADD), list: echo(LIST) };

async function run(name, args, served = tools, options) {
  return (await makePool(served, options).pool.run([{ name, arguments: args }]))[0];
}

async function expectReading(result, expected) {
  expect(await result).toMatchObject({ status: 'ok', content: JSON.stringify(expected), repairs: expect.any(Array) });
}

const TEA = { item: 'tea' };

describe('text', () => {
  test.each([
    ['```json\n{"item":"tea"}\n```', TEA],
    ['```\r\n{"item":"tea"}\r\n```\r\n', TEA],
    ['`{"item":"tea"}`', TEA],
    ['```json\n{"item":"a ``` b"}\n```', { item: 'a ``` b' }],
    ['{"item":"tea",}', TEA],
    ['{"item":"tea","tags":["a",],}', { ...TEA, tags: ['a'] }],
    ['{"item":"tea" // a drink\n}', TEA],
    ['/* one */ {"item": /* } */ "//tea"} # done', { item: '//tea' }],
    ['{"item":"a\tb\nc"}', { item: 'a\tb\nc' }],
    ["{'item': 'tea', 'gift': True, 'n': None}", { ...TEA, gift: true }],
    [`{'item': 'say "True", it\\'s None'}`, { item: `say "True", it's None` }],
    ['{item: "tea"}', TEA],
    ['{“item”: “tea”}', TEA],
    ['{"item":"\\d+\\."}', { item: '\\d+\\.' }],
    ['{"item":"tea"}<|endoftext|>', TEA],
    ['{"item":"tea"}<｜tool▁call▁end｜>', TEA],
    ['{"item":"<|call|>"}\n</tool_call>', { item: '<|call|>' }],
    ['{"item":"tea"}}', TEA],
    ['{}{"item":"tea"}', TEA],
    ['{"item":"tea"}{"item": "tea"}', TEA],
    ['[{"item":"tea"}]', TEA],
    [JSON.stringify("{'item': 'tea'}"), TEA],
    [JSON.stringify(JSON.stringify('{"item":"tea"}')), TEA],
  ])('%j runs', (text, expected) => expectReading(run('add', text), expected));

  test.each([
    ['{"item":"tea"', /ends before/],
    ['{"item":"te', /ends before/],
    ['```json\n{"item":"tea",\n```', /unexpected "```"/],
    ['{"item":"tea"}{"item":', /ends before/],
    ['{"item":"tea"}{"item":"jam"}', /several different objects/],
    ['[{"item":"tea"},{"item":"jam"}]', /got an array/],
    ['{"item":"tea"}, "n": 2}', /unexpected ", /],
    ['{"item":"tea" "n":2}', /position 14/],
    ['{"item":"say "hi""}', /unexpected/],
    ['{"item":tea}', /unexpected "tea/],
    ['{"item":"tea","n":NaN}', /unexpected "NaN/],
    ['{"item":"tea"} but only if it is green', /unexpected "but/],
    ['{"item":"C:\\new\\dir"}', /backslash/],
    ['<|endoftext|>', /ends before/],
    ['5', /got a number/],
  ])('%j is refused', async (text, message) => {
    expect(await run('add', text)).toMatchObject({
      error: { code: 'invalid_arguments' },
      content: expect.stringMatching(message),
    });
  });

  test('the limits hold for sloppy text, and below them its cost is linear', async () => {
    const any = { it: tool((args) => JSON.stringify(args).length) };
    const deep = (levels) => `${'{a:'.repeat(levels)}1${'}'.repeat(levels)}`;
    expect(codes([await run('it', deep(200), any), await run('it', deep(100_000), any)])).toEqual([
      'ok',
      'limit_exceeded',
    ]);
    const long = `{a: [${"'\\n', /* */ ".repeat(200_000)}]}`;
    expect((await run('it', long, any)).content).toBe(String(7 + 5 * 200_000));
  });

  test('a key named __proto__ stays a key', async () => {
    const { content } = await run('it', "{'__proto__': {'admin': True}}", { it: tool((args) => [args.admin, args]) });
    expect(content).toBe('[null,{"__proto__":{"admin":true}}]');
  });
});

describe.each([
  ['zod', ADD],
  [
    'valibot',
    toStandardJsonSchema(
      v.object({
        item: v.string(),
        n: v.optional(v.number()),
        gift: v.optional(v.boolean()),
        tags: v.optional(v.array(v.string())),
      }),
    ),
  ],
  ['JSON Schema', jsonSchema(z.toJSONSchema(ADD))],
])('types, by a %s schema', (_library, input) => {
  const add = (args) => run('add', args, { add: echo(input) });

  test.each([
    ['{"item":"tea","n":null}', TEA],
    ['{"item":"tea","n":"2"}', { ...TEA, n: 2 }],
    ['{"item":"tea","n":" -2.5e1 "}', { ...TEA, n: -25 }],
    ['{"item":"tea","gift":"true"}', { ...TEA, gift: true }],
    ['{"item":"true","gift":"False"}', { item: 'true', gift: false }],
    ['{"item":"tea","tags":"[\\"a\\", 2]"}', { ...TEA, tags: ['a', '2'] }],
    ['{"item":"tea","tags":"green"}', { ...TEA, tags: ['green'] }],
    ['{"item":1.10}', { item: '1.10' }],
    ['{"item":1234567890123456789}', { item: '1234567890123456789' }],
    ['{"arguments":{"item":"tea"}}', TEA],
    ['{"name":"add","parameters":"{\\"item\\":\\"tea\\",\\"n\\":\\"2\\"}"}', { ...TEA, n: 2 }],
    [
      { item: 'tea', n: '2' },
      { ...TEA, n: 2 },
    ],
  ])('%j runs', (args, expected) => expectReading(add(args), expected));

  test.each([
    ['{"item":"tea","n":""}', /\nn: /],
    ['{"item":"tea","n":"2 cups"}', /\nn: /],
    ['{"item":"tea","n":"1,000"}', /\nn: /],
    ['{"item":"tea","n":"0x10"}', /\nn: /],
    ['{"item":"tea","n":true}', /\nn: /],
    ['{"item":"tea","gift":"no"}', /\ngift: /],
    ['{"item":null}', /item/],
    ['{"item":"tea","tags":"a, b"}', /\ntags: /],
    ['{"item":"tea","tags":"[\\"a\\""}', /\ntags: /],
    ['{"item":"tea","n":1234567890123456789}', /^n: .*too many digits/],
    ['{"item":"tea","n":"1234567890123456789"}', /^n: .*too many digits/],
    [JSON.parse('{"item":1234567890123456789}'), /^item: .*Send it as a string/],
    ['{"name":"remove","arguments":{"item":"tea"}}', /item/],
  ])('%j is refused', async (args, message) => {
    expect(await add(args)).toMatchObject({
      error: { code: 'invalid_arguments' },
      content: expect.stringMatching(message),
    });
  });
});

test('types are read through references, unions, tuples and records', async () => {
  const node = z.object({
    size: z.number(),
    get children() {
      return z.array(node).optional();
    },
  });
  const input = z.object({
    tree: node,
    step: z.discriminatedUnion('type', [
      z.object({ type: z.literal('wait'), value: z.number() }),
      z.object({ type: z.literal('say'), value: z.string() }),
    ]),
    point: z.tuple([z.number(), z.string()]),
    counts: z.record(z.string(), z.number()),
    either: z.union([z.string(), z.number()]),
    note: z.string().nullable(),
  });
  const given = {
    tree: { size: '1', children: [{ size: '2', children: null }] },
    step: { type: 'wait', value: '3' },
    point: ['4', 5],
    counts: '{"a":"6"}',
    either: '7',
    note: null,
  };
  const meant = {
    tree: { size: 1, children: [{ size: 2 }] },
    step: { type: 'wait', value: 3 },
    point: [4, '5'],
    counts: { a: 6 },
    either: '7',
    note: null,
  };
  await expectReading(run('it', given, { it: echo(input) }), meant);
});

test('a long number that loses nothing is left alone', async () => {
  const result = await run('add', '{"item":"1234567890123456789","n":100000000000000000000}');
  expect([result.content, result.repairs]).toEqual([
    '{"item":"1234567890123456789","n":100000000000000000000}',
    undefined,
  ]);
});

describe('keys that the schema does not name', () => {
  test('a wrapper is taken off, although the defaults would pass', async () => {
    await expectReading(run('list', '{"arguments": {"folder": "spam"}}'), { folder: 'spam' });
  });

  test.each([
    ['list', { dir: 'spam' }, /dir: .*folder/],
    ['add', { name: 'tea' }, /name: .*item/],
    ['rows', { rows: [{ folder: 'a' }, { dir: 'b' }] }, /rows\.1\.dir: .*folder/],
    ['random', { dir: 'spam' }, /dir: .*folder/],
  ])('%s %j is refused, naming both', async (name, args, message) => {
    const rows = echo(z.object({ rows: z.array(LIST) }));
    const random = echo(z.object({ folder: z.number().default(Math.random) }));
    expect(await run(name, args, { ...tools, rows, random })).toMatchObject({
      status: 'error',
      content: expect.stringMatching(message),
    });
  });

  test.each([[{ folder: 'spam', why: 'asked' }], [{ folder: 'spam', why: null }]])(
    '%j runs, and says so',
    async (args) => {
      expect(await run('list', args)).toMatchObject({
        content: '{"folder":"spam"}',
        arguments: { folder: 'spam' },
        repairs: ['Ignored why, which the tool does not take.'],
      });
    },
  );

  test.each([
    ['keeps', z.looseObject(LIST.shape), { folder: 'inbox', dir: 'spam' }],
    ['renames', z.preprocess(({ dir }) => ({ folder: dir }), LIST), { folder: 'spam' }],
    ['passes on', jsonSchema({ type: 'object', properties: { folder: {} } }), { dir: 'spam' }],
    ['never sees', undefined, { dir: 'spam' }],
  ])('one that the schema %s is no fault', async (_verb, input, expected) => {
    const { content, repairs } = await run('it', { dir: 'spam' }, { it: echo(input) });
    expect([JSON.parse(content), repairs]).toEqual([expected, undefined]);
  });

  test('a field that is really named arguments is no wrapper', async () => {
    const it = echo(z.object({ folder: z.string().optional(), arguments: z.object({ folder: z.string() }) }));
    expect((await run('it', { arguments: { folder: 'a' } }, { it })).content).toBe('{"arguments":{"folder":"a"}}');
  });
});

describe('names', () => {
  const served = { ...tools, read_file: echo(), hidden: echo(undefined, { appOnly: true }), crm_list: echo() };

  test.each([
    'functions.add',
    'Add',
    'add<|channel|>commentary',
    'functions.add:0',
    'default_api:ADD',
    ' add()\n',
    '"add"',
  ])('%j runs add', async (name) => {
    expect(await run(name, TEA, served)).toMatchObject({
      name: 'add',
      status: 'ok',
      repairs: [expect.stringContaining('as add')],
    });
  });

  test('so does another way of joining words', async () => {
    expect((await run('readFile', {}, served)).name).toBe('read_file');
  });

  test.each(['ad', 'adds', 'shop.add', 'functions.', 'Hidden', '<|channel|>add'])('%j is unknown', async (name) => {
    expect(await run(name, TEA, served)).toMatchObject({ name, error: { code: 'unknown_tool' } });
  });

  test('a name that two tools fit is refused, and an exact one is not', async () => {
    const both = { get_id: echo(), getId: echo() };
    expect((await run('GetID', {}, both)).content).toMatch('could be get_id or getId');
    expect((await run('getId', {}, both)).status).toBe('ok');
  });

  test('a namespace picks the tool that is named for it, if there is one', async () => {
    const { pool } = makePool(served);
    const calls = ['crm', 'mail'].map((namespace) => ({ id: 'same', name: 'list', namespace }));
    expect((await pool.run(calls)).map(({ name }) => name)).toEqual(['crm_list', 'list']);
  });
});

describe('policy', () => {
  const SLOPPY = { id: 'a', name: 'functions.Shell', arguments: "{'command': 'rm -r /', 'n': '2',}" };
  const input = z.object({ command: z.string(), n: z.number() });

  test('a guardrail on shell also stops functions.Shell', async () => {
    const ran = vi.fn();
    const noRm = vi.fn((call) =>
      call.name === 'shell' && call.arguments.command.startsWith('rm') ? { reject: 'No' } : undefined,
    );
    const { pool } = makePool({ shell: tool(ran, { input }) }, { guardrails: { input: [noRm] } });
    expect(codes(await pool.run([SLOPPY]))).toEqual(['input_guardrail']);
    expect([noRm.mock.calls[0][0].arguments, ran.mock.calls]).toEqual([{ command: 'rm -r /', n: 2 }, []]);
  });

  test('a repaired call is deferred, resumed and repeated like any other', async () => {
    const ran = vi.fn(() => 'ran');
    const { pool } = makePool({ shell: tool(ran, { input, needsApproval: true }) });
    const previous = JSON.parse(JSON.stringify(await pool.run([SLOPPY, SLOPPY])));
    const results = await pool.run([SLOPPY, SLOPPY], { previous, approve: () => ({ decision: 'approve' }) });
    expect([codes(previous), ran.mock.calls.length]).toEqual([['pending', 'pending'], 1]);
    for (const result of results) expect(result).toMatchObject({ name: 'shell', content: 'ran', arguments: { n: 2 } });
  });

  test('a call that times out still says how it ran, also to formatError', async () => {
    const { pool, seen } = makePool({ shell: tool((_args, { progress }) => (progress(1), never()), { input }) });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    const batch = pool.run([SLOPPY], { formatError: (_error, call) => `${call.name} ${call.arguments.n + 1}` });
    await seen({ type: 'progress' });
    await vi.advanceTimersByTimeAsync(30_000);
    vi.useRealTimers();
    expect(await batch).toMatchObject([{ status: 'timeout', content: 'shell 3', arguments: { n: 2 } }]);
  });

  test.each(['pool', 'run'])('repair: false on the %s reads calls as they are', async (where) => {
    const { pool } = makePool(tools, where === 'pool' ? { repair: false } : {});
    const calls = [
      ['Add', TEA],
      ['add', '{"item":"tea",}'],
      ['add', { item: 'tea', n: '2' }],
      ['list', { dir: 'spam' }],
      ['add', '{"item":"tea","n":1234567890123456789}'],
    ].map(([name, args]) => ({ name, arguments: args }));
    const results = await pool.run(calls, where === 'run' ? { repair: false } : {});
    expect(codes(results)).toEqual(['unknown_tool', 'invalid_arguments', 'invalid_arguments', 'ok', 'ok']);
    expect(results.filter((result) => 'repairs' in result || 'arguments' in result)).toEqual([]);
  });

  test('the application’s own call is never repaired', async () => {
    await expect(makePool(tools).pool.call('add', { item: 'tea', n: '2' })).rejects.toMatchObject({
      code: 'invalid_arguments',
    });
  });

  test('a clean call is validated once, and says nothing of repairs', async () => {
    const refine = vi.fn(() => true);
    const result = await run('it', TEA, { it: echo(ADD.refine(refine)) });
    expect([refine.mock.calls.length, Object.keys(result)]).toEqual([
      1,
      ['callId', 'name', 'status', 'content', 'fingerprint'],
    ]);
  });
});

describe('properties', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('2', 'true', 'null', '[1]', '{}', "'", '"', '\\', '```', '/*', '}', '1234567890123456789'),
  );
  const fields = {
    item: text,
    n: fc.double({ noNaN: true, noDefaultInfinity: true }),
    gift: fc.boolean(),
    tags: fc.array(text),
    extra: fc.jsonValue({ maxDepth: 3 }),
  };
  const valid = fc.record(fields, { requiredKeys: ['item'] }).map((args) => JSON.parse(JSON.stringify(args)));
  const served = { typed: echo(ADD.extend({ extra: z.any().optional() })), untyped: echo() };

  function asPython(value) {
    if (typeof value === 'string') return `'${JSON.stringify(value).slice(1, -1).replaceAll("'", "\\'")}'`;
    if (value === null || typeof value === 'boolean') return { null: 'None', true: 'True', false: 'False' }[value];
    if (typeof value === 'number') return JSON.stringify(value);
    if (Array.isArray(value)) return `[${value.map((item) => `${asPython(item)}, `).join('')}]`;
    return `{${Object.entries(value)
      .map(([key, member]) => `${asPython(key)}: ${asPython(member)}, /* } */`)
      .join('\n')}}`;
  }
  /** Each gives the text up to the object's last character, and what follows it. */
  const STYLES = [
    (args) => [JSON.stringify(args), ''],
    (args) => [`\`\`\`json\n${JSON.stringify(args, null, 2)}`, '\n```'],
    (args) => [asPython(args), '<|endoftext|>'],
    (args) => [JSON.stringify(asPython(args)), ''],
  ];

  test('repair never changes valid arguments, however they are written', async () => {
    const { pool } = makePool(served);
    const property = fc.asyncProperty(valid, fc.constantFrom('typed', 'untyped'), async (args, name) => {
      const results = await pool.run(STYLES.map((style) => ({ name, arguments: style(args).join('') })));
      for (const { content } of results) expect(JSON.parse(content)).toEqual(args);
      expect(results[0].repairs).toBeUndefined();
    });
    await fc.assert(property, { seed: 12, numRuns: 400 });
  });

  test('no prefix that cuts the object short ever runs', async () => {
    const ran = vi.fn();
    const { pool } = makePool({ it: tool(ran, { concurrency: 1_000 }) });
    const property = fc.asyncProperty(valid, fc.constantFrom(...STYLES), async (args, style) => {
      const [whole] = style(args);
      const calls = Array.from({ length: whole.length - 1 }, (_, at) => ({
        name: 'it',
        arguments: whole.slice(0, at + 1),
      }));
      expect(new Set(codes(await pool.run(calls)))).toEqual(new Set(['invalid_arguments']));
    });
    await fc.assert(property, { seed: 12, numRuns: 100 });
    expect(ran).not.toHaveBeenCalled();
  });
});
