import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createText, updateText } from './v4a.js';

const CODE = 'class A:\n  def f():\n    x = 1\n    y = 2\nclass B:\n  def f():\n    x = 1\n    y = 2\n';
const changed = (...lines) =>
  CODE.split('\n')
    .map((line, index) => (lines.includes(index) ? '    new' : line))
    .join('\n');

test.each([
  ['context', 'one\ntwo\nsix\n', '@@\n one\n-two\n+ten\n six', 'one\nten\nsix\n'],
  ['no header', 'one\ntwo\n', '-two\n+ten\n', 'one\nten\n'],
  ['no anchor: the first match', CODE, '@@\n-    x = 1\n+    new', changed(2)],
  ['an anchor', CODE, '@@ class B:\n-    x = 1\n+    new', changed(6)],
  ['stacked anchors, trimmed', CODE, '@@ class B:\n@@ def f():\n-    y = 2\n+    new', changed(7)],
  ['a repeated anchor', CODE, '@@ class B:\n-    x = 1\n+    new\n@@ class B:\n-    y = 2\n+    new', changed(6, 7)],
  ['line numbers as an anchor', 'one\ntwo\n', '@@ -2,1 +2,1 @@\n-two\n+ten', 'one\nten\n'],
  ['a unified header', 'one\n', '--- a/f\n+++ b/f\n@@ -1 +1 @@\n-one\n+ten', 'ten\n'],
  ['git’s header', 'one\n', 'diff --git a/f b/f\nindex 1..2\n--- a/f\n+++ b/f\n@@\n-one\n+ten', 'ten\n'],
  ['lines that only look like a header', '-- a\none\n', '--- a\n+++ b\n one', '++ b\none\n'],
  ['an addition goes below its anchor', 'one\ntwo\n', '@@ one\n+ten', 'one\nten\ntwo\n'],
  ['or at the top', 'one\n', '@@\n+ten', 'ten\none\n'],
  ['trailing whitespace', 'one  \ntwo\t\n', '@@\n one\n-two\n+ten', 'one  \nten\n'],
  ['indentation', '\tone\n\ttwo\n', '@@\n one\n-  two\n+ten', '\tone\nten\n'],
  ['an exact match beats an earlier loose one', ' one\none \none\n', '@@\n-one\n+ten', ' one\none \nten\n'],
  ['a bare empty line is context', 'one\n\ntwo\n', '@@\n one\n\n-two\n+ten', 'one\n\nten\n'],
  ['end of file', 'one\ntwo\none\n', '@@\n-one\n+ten\n*** End of File', 'one\ntwo\nten\n'],
  ['end of file, no newline', 'one\ntwo\none', '@@\n-one\n+ten\n*** End of File\n', 'one\ntwo\nten'],
  ['an addition at the end', 'one\n', '@@\n+ten\n*** End of File', 'one\nten\n'],
  ['an addition after a last line with no newline', 'one', '@@\n+ten\n*** End of File', 'one\nten'],
  ['end of file that is not', 'one\ntwo\n', '@@\n-one\n+ten\n*** End of File', 'ten\ntwo\n'],
  ['an empty file', '', '@@\n+one\n+two', 'one\ntwo\n'],
  ['a CRLF file', 'one\r\ntwo\r\n', '@@\n-two\n+ten\n+six', 'one\r\nten\r\nsix\r\n'],
  ['a CRLF diff', 'one\ntwo\n', '@@\r\n-two\r\n+ten\r\n', 'one\nten\n'],
  ['CRLF with no last newline', 'one\r\ntwo', '@@\n two\n+ten', 'one\r\ntwo\r\nten'],
  ['mixed endings', 'one\r\ntwo\nsix\r\n', '@@\n-two\n+ten', 'one\r\nten\nsix\r\n'],
  ['a byte order mark', '\ufeffone\n', '@@\n-one\n+ten', '\ufefften\n'],
])('update: %s', (_name, text, diff, expected) => expect(updateText(text, diff)).toBe(expected));

test.each([
  ['@@\n-six\n+ten', /not in the file[^]*six/],
  ['@@\n-two\n+ten\n@@\n-one\n+six', /after line 2 \(hunks go in file order/],
  ['@@ six\n@@ one\n-two', /anchor "six"/],
  ['@@\none\n+ten', /Line 2 of the diff must start/],
  ['@@\n-one\n@@', /no lines/],
  ['', /no lines/],
])('update refuses %j', (diff, message) => expect(() => updateText('one\ntwo\n', diff)).toThrow(message));

test('create', () => {
  expect(['+one\n+two', '+one\n+\n', '+one\r\n++\r\n', ''].map(createText)).toEqual([
    'one\ntwo',
    'one\n',
    'one\n+',
    '',
  ]);
  expect(createText('--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+one')).toBe('one');
  expect(() => createText('+one\ntwo')).toThrow('line 2 is "two"');
});

/** A shortest edit script, as diff lines. */
function editScript(before, after) {
  const best = Array.from({ length: before.length + 1 }, () => []);
  for (let i = before.length; i >= 0; i--) {
    for (let j = after.length; j >= 0; j--) {
      const ways = [];
      if (i < before.length && before[i] === after[j]) ways.push([` ${before[i]}`, ...best[i + 1][j + 1]]);
      if (i < before.length) ways.push([`-${before[i]}`, ...best[i + 1][j]]);
      if (j < after.length) ways.push([`+${after[j]}`, ...best[i][j + 1]]);
      best[i][j] = ways.sort((a, b) => a.length - b.length)[0] ?? [];
    }
  }
  return best[0][0];
}

/** Cuts the script into hunks, each with the least leading context that makes its first match the right one. */
function makeDiff(before, after) {
  const hunks = [];
  let [cursor, at] = [0, 0];
  for (const [, kept, edits] of editScript(before, after)
    .join('\n')
    .concat('\n')
    .matchAll(/((?: .*\n)*)((?:[+-].*\n)*)/g)) {
    at += kept.split('\n').length - 1;
    if (!edits) continue;
    const lines = edits.slice(0, -1).split('\n');
    const end = at + lines.filter((line) => line[0] === '-').length;
    const matchesAt = (start, from) => before.slice(from, end).every((line, offset) => before[start + offset] === line);
    let from = at;
    const firstMatch = () => {
      let start = cursor;
      while (!matchesAt(start, from)) start++;
      return start;
    };
    while (firstMatch() !== from) from--;
    hunks.push(['@@', ...before.slice(from, at).map((line) => ` ${line}`), ...lines].join('\n'));
    cursor = at = end;
  }
  return `${hunks.join('\n')}\n`;
}

test('a diff made from two texts turns one into the other', () => {
  const line = fc.constantFrom('', 'a', 'b', ' a', 'a ', '\tb', '+a', '-', '@@', '*** End of File', 'é😀');
  const lines = fc.array(line, { minLength: 1, maxLength: 25, size: 'max' });
  const property = fc.property(lines, lines, fc.constantFrom('\n', '\r\n'), (before, after, ending) => {
    fc.pre(before.join('\n') !== after.join('\n') && (before.length > 1 || ending === '\n'));
    expect(updateText(before.join(ending), makeDiff(before, after))).toBe(after.join(ending));
  });
  fc.assert(property, { seed: 6, numRuns: 1_000 });
});
