import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cut, toJson, toPlain } from './text.js';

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

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const address = { street: 'High Street '.repeat(100), position: { x: 1, y: 2 } };

test.each([
  ['an address in 1,000 rows', times(1_000, (id) => ({ id, address }))],
  ['an address in 20,000 rows', times(20_000, (id) => ({ id, address }))],
  ['a grid of one row', Array(1_000).fill(Array(1_000).fill(0))],
  ['a few diamonds', times(10, () => 0).reduce((inner) => [inner, inner], [1])],
])('toJson writes ordinary sharing in full: %s', (_name, value) => {
  // Not `toBe`, whose report would print megabytes.
  expect(toJson(value) === JSON.stringify(value)).toBe(true);
});

test('toJson agrees with JSON.stringify on shared JSON', () => {
  const property = fc.property(fc.jsonValue(), fc.jsonValue(), (a, b) => {
    const pair = { a, b };
    const value = [a, pair, [b, pair], pair];
    expect(toJson(value)).toBe(JSON.stringify(value));
  });
  fc.assert(property, { seed: 1 });
});

test('a small cycle is written in full wherever it appears', () => {
  expect(toJson([cycle, cycle])).toBe(`[${toJson(cycle)},${toJson(cycle)}]`);
});

const HOLDERS = {
  arrays: (list) => list,
  sets: (list) => new Set(list.map((item) => [item])),
  maps: (list) => new Map(list.entries()),
  'maps with string keys': (list) => new Map(Object.entries(list)),
  errors: (list) => Object.assign(new Error('no'), { list }),
  toJSON: (list) => ({ toJSON: () => [...list] }),
  getters: (list) => Object.defineProperty({}, 'list', { enumerable: true, get: () => [...list] }),
};

test.each(Object.entries(HOLDERS))('40 diamonds of %s are written once each', (_name, hold) => {
  const json = toJson(times(40, () => 0).reduce((inner) => hold([inner, inner]), { leaf: true }));
  expect([json.match(/leaf/g).length, json.match(/\[Repeated]/g).length]).toEqual([1, 40]);
});

test.each(Object.entries(HOLDERS))(
  'users and groups that list each other in %s are written once each',
  (_name, hold) => {
    const users = times(7, (index) => ({ name: `user ${index}` }));
    const groups = times(7, (index) => ({ name: `group ${index}` }));
    for (const user of users) user.groups = hold([...groups]);
    for (const group of groups) group.users = hold([...users]);
    const names = JSON.stringify(toPlain(users)).match(/(user|group) \d/g);
    expect(names.sort()).toEqual([...groups, ...users].map(({ name }) => name));
  },
);

test('a cycle through toJSON alone is a cycle', () => {
  const node = { toJSON: () => ({ node }) };
  expect(toJson(node)).toBe('{"node":"[Circular]"}');
});

test.each([
  ['string', { text: 'x'.repeat(1e6) }],
  ['key', { ['x'.repeat(1e6)]: 1 }],
])('a long %s counts toward the bound on repeats', (_name, long) => {
  expect(toJson(Array(1_000).fill(long)).length).toBe(JSON.stringify([long, ...Array(999).fill('[Repeated]')]).length);
});

test('a marker in the head of a tool’s own text is just text', () => {
  const result = cut(`log\n[5 characters cut]\nkept${'x'.repeat(5_000)}`, 1_000);
  expect([result.length, result.slice(0, 27)]).toEqual([1_000, 'log\n[5 characters cut]\nkept']);
});
