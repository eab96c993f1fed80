import { expect, test } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as zod3 } from 'zod/v3';
import { jsonSchema } from '../entries/json-schema.js';
import { codes, makePool, tool } from '../testing/pool.js';

const poolFor = (input) => makePool({ it: tool((args) => args, { input }) }).pool;
const declared = async (input) => (await poolFor(input).tools())[0].inputSchema;
const [STRING, NUMBER] = [{ type: 'string' }, { type: 'number' }];

const STEP = z.discriminatedUnion('type', [
  z.object({ type: z.literal('say'), id: z.string(), text: z.string() }),
  z.object({ type: z.literal('wait'), id: z.string(), ms: z.number() }),
]);
const REFERRED = jsonSchema({
  $ref: '#/$defs/a',
  $defs: { a: { type: 'object', properties: { n: NUMBER }, required: ['n'] } },
});

test('a root union is declared as one object, with what all its members require', async () => {
  expect(await declared(STEP)).toEqual({
    type: 'object',
    properties: {
      type: { anyOf: ['say', 'wait'].map((tag) => ({ ...STRING, const: tag })) },
      id: STRING,
      text: STRING,
      ms: NUMBER,
    },
    required: ['type', 'id'],
  });
});

test.each([
  ['record', z.record(z.string(), z.number()), { properties: {}, additionalProperties: NUMBER }],
  ['reference', REFERRED, { properties: { n: NUMBER }, required: ['n'] }],
  [
    'intersection',
    z.intersection(z.object({ a: z.string() }), z.object({ n: z.number() })),
    { properties: { a: STRING, n: NUMBER }, required: ['a', 'n'] },
  ],
  ['nullable object', z.object({ a: z.string() }).nullable(), { properties: { a: STRING }, required: ['a'] }],
  ['any value', z.any(), { properties: {} }],
  [
    'reference to itself',
    jsonSchema({ anyOf: [{ $ref: '#' }, { properties: { n: NUMBER } }] }),
    { properties: { n: NUMBER } },
  ],
])('a root %s is declared as an object with properties', async (_kind, input, expected) => {
  const schema = await declared(input);
  expect(schema).toMatchObject({ type: 'object', ...expected });
  expect(Object.keys(schema).filter((keyword) => /^(\$ref|\$schema|anyOf|oneOf|allOf)$/.test(keyword))).toEqual([]);
});

test.each([
  [STEP, { type: 'wait', id: 'a', ms: 1 }, { type: 'wait', id: 'a', text: 'no ms' }],
  [REFERRED, { n: 1 }, {}],
  [z.record(z.string(), z.number()), { a: 1 }, { a: 'one' }],
])('and is still validated exactly (%#)', async (input, good, bad) => {
  const results = await poolFor(input).run([good, bad].map((args) => ({ name: 'it', arguments: args })));
  expect(codes(results)).toEqual(['ok', 'invalid_arguments']);
});

test.each([[z.string()], [z.array(z.number())], [z.enum(['a'])], [z.union([z.string(), z.number()])]])(
  'a root that is no object is an error that names the tool (%#)',
  async (input) => {
    await expect(declared(input)).rejects.toThrow(/input of it .*always an object/);
  },
);

test.each([
  [zod3.object({}), /from zod 3, .*Install zod 4\.2 or later/],
  [mini.object({}), /wrap a zod\/mini schema in z\.toJSONSchema/],
  [
    { '~standard': { version: 1, vendor: 'other', validate: (value) => ({ value }) } },
    /Upgrade other, or use jsonSchema/,
  ],
])('a schema with no JSON Schema is told what its own library needs (%#)', async (input, advice) => {
  await expect(declared(input)).rejects.toThrow(advice);
});
