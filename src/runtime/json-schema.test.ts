import { expect, test } from 'vitest';
import { jsonSchema } from './json-schema.js';
import { makePool, tool } from '../testing/pool.js';

const schema = Object.freeze({
  type: 'object',
  properties: {
    'a/b c': { type: 'integer' },
    rows: { type: 'array', items: { type: 'object', properties: { unit: { enum: ['m', 's'], default: 'm' } } } },
  },
  required: ['a/b c'],
  additionalProperties: false,
});

async function contentFor(args) {
  const { pool } = makePool({ it: tool((given) => given, { input: jsonSchema(schema) }) });
  expect((await pool.tools())[0].inputSchema).toEqual(schema);
  return (await pool.run([{ name: 'it', arguments: args }]))[0].content;
}

test('passes valid arguments, with defaults', async () => {
  expect(await contentFor({ 'a/b c': 1, rows: [{}] })).toBe('{"a/b c":1,"rows":[{"unit":"m"}]}');
});

test('names each wrong field once', async () => {
  const lines = (await contentFor({ 'a/b c': 'x', rows: [{ unit: 'kg' }], extra: 1 })).split('\n').slice(1);
  expect(lines.map((line) => line.split(':')[0])).toEqual(['a/b c', 'rows.0.unit', 'extra']);
});

test('names a missing field', async () => {
  expect(await contentFor({})).toMatch(/required property "a\/b c"/);
});
