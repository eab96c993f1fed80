import { expect, test } from 'vitest';
import { parseArguments } from './arguments.js';
import { Fingerprint } from './fingerprint.js';

const nested = (levels) => '{"a":'.repeat(levels) + '1' + '}'.repeat(levels);

test.each([[undefined], [null], [''], [' \n'], ['null'], ['""'], [{}]])('%j means no arguments', (given) => {
  expect(parseArguments(given)).toMatchObject({ text: '{}', value: {} });
});

test('JSON encoded twice is unwrapped once, at the top only', () => {
  expect(parseArguments(JSON.stringify('{"a":"{\\"b\\":1}"}')).value).toEqual({ a: '{"b":1}' });
  expect(parseArguments(JSON.stringify(JSON.stringify('{"a":1}'))).problem.code).toBe('invalid_arguments');
});

test('a reactive proxy is read like a plain object', () => {
  expect(parseArguments(new Proxy({ list: new Proxy([1], {}) }, {})).text).toBe('{"list":[1]}');
});

const cycle = {};
cycle.self = cycle;

test.each([['{"a":'], ['[1]'], ['5'], ['"text"'], [cycle], [{ n: 1n }], [() => {}]])('%o is invalid', (given) => {
  expect(parseArguments(given).problem.code).toBe('invalid_arguments');
});

test('spacing and key order make no difference', () => {
  const print = (given) => new Fingerprint('it', parseArguments(given)).value;
  expect(print('{ "b": [1, {"d":1,"c":2}], "a": 1 }')).toBe(print({ a: 1, b: [1, { c: 2, d: 1 }] }));
  expect(print({ a: 1, b: [1, { c: 1, d: 2 }] })).not.toBe(print({ a: 1, b: [1, { c: 2, d: 1 }] }));
});

test('the limits are 200 levels and 16 MiB of UTF-8', () => {
  expect(parseArguments(nested(200)).problem).toBeUndefined();
  expect(parseArguments(nested(201)).problem.code).toBe('limit_exceeded');
  expect(parseArguments(JSON.parse(nested(100_000))).problem.code).toBe('limit_exceeded');
  expect(parseArguments({ a: 'x'.repeat(2 ** 24 - 8) }).problem).toBeUndefined();
  expect(parseArguments({ a: 'x'.repeat(2 ** 24 - 7) }).problem.code).toBe('limit_exceeded');
  expect(parseArguments({ a: '€'.repeat(Math.ceil(2 ** 24 / 3)) }).problem?.code).toBe('limit_exceeded');
  expect(parseArguments({ a: 'é'.repeat(2 ** 23) }).problem.code).toBe('limit_exceeded');
});
