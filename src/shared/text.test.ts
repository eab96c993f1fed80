import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cut, toJson } from './text.js';

test('cut keeps head and tail, and says how much is missing', () => {
  expect(cut('a'.repeat(50) + 'z'.repeat(50), 32)).toBe('aaaaa\n[90 characters cut]\nzzzzz');
  expect(cut('short', 5)).toBe('short');
});

test('cut stays within its limit, splits no pair and accounts for every character', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '😀', 'é'), maxLength: 200, size: 'max' });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 120 }), (whole, limit) => {
      const shown = cut(whole, limit);
      expect(shown.length).toBeLessThanOrEqual(limit);
      expect(shown).not.toContain('\ufffd');
      const [, head, missing, tail] = /^(.*)\n\[(\d+) characters cut]\n(.*)$/.exec(shown) ?? [];
      if (missing) expect(head.length + Number(missing) + tail.length).toBe(whole.length);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a second cut keeps the whole count', () => {
  const once = cut('a'.repeat(500) + 'z'.repeat(500), 40);
  expect(cut(`12${once}`, 40)).toBe('12aaaaaaa\n[985 characters cut]\nzzzzzzzz');
});

test('cut mends a lone surrogate', () => {
  expect(cut('a\ud83d', 10)).toBe('a\ufffd');
});

const cycle = { name: 'loop', map: new Map() };
cycle.map.set('self', cycle).set('map', cycle.map);
const repeated = { a: 1 };

test.each([
  [{ n: 2n ** 70n }, '{"n":"1180591620717411303424"}'],
  [new Map([['a', new Set([1])]]), '{"a":[1]}'],
  [new Map([[1, 2]]), '[[1,2]]'],
  [cycle, '{"name":"loop","map":{"self":"[Circular]","map":"[Circular]"}}'],
  [[repeated, repeated], '[{"a":1},{"a":1}]'],
  [[Infinity, new Uint8Array([7]), /x/g, new Date(0)], '["Infinity",[7],"/x/g","1970-01-01T00:00:00.000Z"]'],
  [[new Blob([]), Promise.resolve(), new Set().values(), {}], '["[Blob]","[Promise]","[Set Iterator]",{}]'],
  [new TypeError('no'), '{"name":"TypeError","message":"no"}'],
])('toJson writes what JSON dislikes (%#)', (value, json) => {
  expect(toJson(value)).toBe(json);
});

test('a marker in the head of a tool’s own text is just text', () => {
  const result = cut(`log\n[5 characters cut]\nkept${'x'.repeat(5_000)}`, 1_000);
  expect([result.length, result.slice(0, 27)]).toEqual([1_000, 'log\n[5 characters cut]\nkept']);
});
