import { expect, test } from 'vitest';
import { arbitrate } from './arbitration.js';

// Strongest first.
const TABLE = [
  ['fatal', 'post_invoke'],
  ['fatal', 'direct'],
  ['fatal', 'cancelled_teardown'],
  ['error', 'post_invoke'],
  ['error', 'direct'],
  ['error', 'cancelled_teardown'],
  ['aborted', 'post_invoke'],
  ['aborted', 'direct'],
  ['aborted', 'cancelled_teardown'],
];
const at = ([severity, source], index) => ({ severity, source, index });

function expectWinner(winner, loser) {
  expect(arbitrate([winner, loser])).toBe(winner);
  expect(arbitrate([loser, winner])).toBe(winner);
}

test.each(TABLE.flatMap((strong, row) => TABLE.slice(row + 1).map((weak) => [strong, weak])))(
  '%j beats %j at any index',
  (strong, weak) => {
    for (const index of [0, 1, 2]) expectWinner(at(strong, index), at(weak, 1));
  },
);

test.each(TABLE)('between two of %s %s, the lower index wins', (...kind) => {
  expectWinner(at(kind, 2), at(kind, 10));
});
