import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { toSpecs } from '../../runtime/specs.js';
import { tool } from '../../testing/calls.js';
import { javascriptTool } from './index.js';
import { declareTools } from './signatures.js';

const declare = (tools) => declareTools(Object.keys(tools), toSpecs(tools));
const declareSchema = (inputSchema) => declareTools(['t'], [{ name: 't', description: '', inputSchema }]);
const withField = (field, more) => ({ type: 'object', properties: { x: field }, required: ['x'], ...more });

/** What the compiler has against `source`. */
function compile(source) {
  const cwd = mkdtempSync(join(tmpdir(), 'toolpool-signatures-'));
  writeFileSync(join(cwd, 'source.ts'), `${source}\nexport {};`);
  const args = [resolve('node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--lib', 'es2022', 'source.ts'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  rmSync(cwd, { recursive: true });
  return [status, stdout + stderr];
}

test('a signature has the descriptions, and what a type cannot say', () => {
  const input = z.object({
    query: z.string().describe('What to find.'),
    limit: z.int().max(50).default(10).describe('How many.'),
    'reply-to': z.array(z.email().describe('An address.')).optional(),
  });
  expect(declare({ search: tool(() => {}, { description: 'Searches.', input }), now: tool(() => {}) })).toBe(
    `declare const tools: {
  /** Searches. */
  search(args: {
    /** What to find. */
    query: string;
    /**
     * How many.
     * @integer @default 10 @maximum 50
     */
    limit?: number;
    "reply-to"?: (/** An address. @format "email" */ string)[];
  }): Promise<unknown>;
  /** A tool. */
  now(): Promise<unknown>;
};`,
  );
});

test('the compiler takes what each schema takes, and refuses the rest', () => {
  const tree = z.object({
    name: z.string(),
    get children() {
      return z.array(tree).optional();
    },
  });
  const shape = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('dot') }),
    z.object({ kind: z.literal('box'), side: z.number() }),
  ]);
  const text = 'Ends */ oops(); /* here\n/ and\u2028*/ there *';
  const cases = [
    [z.enum(['a', '"*/\n']), '"*/\n', 'b'],
    [z.array(z.union([z.string(), z.number()])), ['a', 1], 'a'],
    [z.string().nullable(), null, 1],
    [z.tuple([z.string(), z.number()]), ['a', 1], ['a']],
    [z.tuple([z.string()], z.boolean()), ['a', true, false], ['a', 1]],
    [z.record(z.string(), z.number()), { a: 1 }, { a: 'a' }],
    [z.partialRecord(z.enum(['a', 'b']), z.number()), { a: 1 }, { c: 1 }],
    [z.looseObject({ a: z.number() }), { a: 1, b: 2 }, { b: 2 }],
    [shape, { kind: 'box', side: 1 }, { kind: 'box' }],
    [z.intersection(shape, z.object({ id: z.number() })), { kind: 'dot', id: 1 }, { kind: 'dot' }],
    [tree, { name: 'a', children: [{ name: 'b' }] }, { name: 'a', children: [{}] }],
    [z.array(z.number().describe(text).default(1)).describe(text), [1], ['a']],
    [
      z.object({ 'a-b': z.number(), new: z.string().default(text), '': z.null() }),
      { 'a-b': 1, '': null },
      { '': null },
    ],
    [z.array(z.json()), [{ a: [1, { b: null }] }], 1],
  ].map(([field, good, bad], index) => [`t${index}`, z.object({ x: field }), { x: good }, { x: bad }]);
  cases.push(['a-b', tree, { name: 'a', children: [{ name: 'b' }] }, { name: 'a', children: [1] }]);
  cases.push(['new', shape, { kind: 'dot' }, { kind: 'line' }]);

  const tools = cases.map(([name, input]) => [name, tool(() => {}, { input, description: text })]);
  const calls = cases.map(([name, input, good, bad]) => {
    expect([input.safeParse(good).success, input.safeParse(bad).success]).toEqual([true, false]);
    const call = (args) => `tools["${name}"](${JSON.stringify(args)});`;
    return `${call(good)}\n// @ts-expect-error\n${call(bad)}`;
  });
  expect(compile([declare(Object.fromEntries(tools)), ...calls].join('\n'))).toEqual([0, '']);
});

test.each([
  [{ type: ['string', 'null'] }, 'string | null'],
  [{ type: 'string', nullable: true }, 'string | null'],
  [{ const: { a: [1] } }, '{"a":[1]}'],
  [{ items: [{ type: 'string' }, { type: 'number' }], minItems: 1 }, '[string, number?]'],
  [{ type: 'array' }, 'unknown[]'],
  [{ type: 'object' }, '{ [key: string]: unknown }'],
  [{ patternProperties: { '^a*/': { type: 'number' } } }, '{ [/** @pattern "^a*\\/" */ key: string]: number }'],
  [{ $ref: '#/$defs/a%20b' }, 'AB'],
  [{ $ref: '#/$defs/promise' }, 'Promise_2'],
  ...['#/$defs/missing', '#/%', 'other.json', '#/constructor'].map(($ref) => [{ $ref }, 'unknown']),
  [{ type: 'text', description: 1, anyOf: 1, properties: 1 }, 'unknown'],
  [true, 'unknown'],
  [false, 'never'],
])('%j is %s', (field, type) => {
  expect(declareSchema(withField(field, { $defs: { 'a b': {}, promise: {} } }))).toContain(`x: ${type};`);
});

test.each([
  [
    'each type uses the next twice',
    (size) => {
      const next = (index) => ({ $ref: `#/$defs/${index + 1}` });
      const $defs = Array.from({ length: size }, (_, index) => ({ properties: { a: next(index), b: next(index) } }));
      return withField(next(-1), { $defs });
    },
  ],
  ['objects nest', (size) => Array(size).fill().reduce(withField, {})],
  [
    'a type is listed twice',
    (size) => Array.from({ length: size }).reduce((inner) => withField(inner, { type: ['object', 'object'] }), {}),
  ],
])('the text grows no faster than the schema where %s', (_name, make) => {
  const [small, large] = [1_000, 10_000].map((size) => declareSchema(make(size)).length);
  expect(large / small).toBeLessThan(11);
});

test('only listed tools that a model may call are declared', () => {
  const specs = toSpecs({ listed: tool(() => {}), unlisted: tool(() => {}), token: tool(() => {}, { appOnly: true }) });
  expect(declareTools(['listed', 'token', 'missing'], specs).match(/\w+(?=\()/g)).toEqual(['listed']);
});

test.each(['add', [1], [''], [tool(() => {})]].map((tools) => [tools]))('tools: %j is refused', (tools) => {
  expect(() => javascriptTool({ tools })).toThrow('Expected tools to be a list of tool names');
});
