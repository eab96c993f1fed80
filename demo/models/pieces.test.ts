import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ThinkTags } from './pieces.js';

test.each([
  ['\n<think>a < b</think>c', 'a < b', 'c'],
  ['<think></think>c</think>', '', 'c</think>'],
  ['<think>cut off at </thi', 'cut off at </thi', ''],
  ['Use `<think>` and `</think>`', '', 'Use `<think>` and `</think>`'],
  ['<thin', '', '<thin'],
  [' <thinker>', '', ' <thinker>'],
])('%j reads the same however it is split', (source, thought, text) => {
  const check = (cuts) => {
    const tags = new ThinkTags();
    const ends = [0, ...cuts.toSorted((a, b) => a - b), source.length];
    const pieces = ends.slice(1).flatMap((end, at) => tags.read({ kind: 'text', text: source.slice(ends[at], end) }));
    const read = { thought: '', text: '' };
    for (const piece of [...pieces, ...tags.flush()]) read[piece.kind] += piece.text;
    expect(read).toEqual({ thought, text });
  };
  fc.assert(fc.property(fc.array(fc.nat(source.length), { maxLength: 30 }), check), { seed: 1 });
});
