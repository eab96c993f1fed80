import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createText, updateText } from './v4a.js';

const CODE = 'class A:\n  def f():\n    x = 1\n    y = 2\nclass B:\n  def f():\n    x = 1\n    y = 2\n';
const changed = (...lines) =>
  CODE.split('\n')
    .map((line, index) => (lines.includes(index) ? '    new' : line))
    .join('\n');

test.each([
  ['@@\n-six\n+ten', /not in the file[^]*six/],
  ['@@\n-two\n+ten\n@@\n-one\n+six', /after line 2 \(hunks go in file order/],
  ['@@ six\n@@ one\n-two', /anchor "six"/],
  ['@@\none\n+ten', /Line 2 of the diff must start/],
  ['@@\n-one\n@@', /no lines/],
])('update refuses %j', (diff, message) => expect(() => updateText('one\ntwo\n', diff)).toThrow(message));

const TWINS = 'def a():\n    return 1\ndef b(x):\n    return 1\n';
const EDIT = '\n-    return 1\n+    return 2';
const [IN_A, IN_B] = [TWINS.replace('1', '2'), TWINS.replace(/1\n$/, '2\n')];

test.each([
  ['@@ def a', IN_A],
  ['@@ def b', IN_B],
  ['@@ b(x)', IN_B],
  ['@@ def b @@', IN_B],
  ['  @@ def b', IN_B],
  ['\t@@ def b(x):', IN_B],
  ['@@ -2,1 +2,1 @@', IN_A],
  ['@@ -4,1 +4,1 @@', IN_B],
  ['@@ -4 +4 @@ def b(x):', IN_B],
  ['@@ -40,1 +40,1 @@ def b', IN_B],
  ['@@ -4,1 +4,1 @@ def gone', IN_B],
  ['@@ def b(x):\n def b(x):', IN_B],
  ['@@\n def b(x):\n@@', IN_B],
  [`@@${EDIT}\n@@`, TWINS.replaceAll('1', '2')],
])('%j picks between two functions', (header, expected) => expect(updateText(TWINS, header + EDIT)).toBe(expected));

test.each([
  ...['@@', '@@ def', '@@ def c', '@@ ef b', '@@ 1', '@@ -3,1 +3,1 @@', '@@ -2,1 +2,1 @@ def b'].map((header) => [
    TWINS,
    header + EDIT,
    /more than one place: lines 2, 4\./,
  ]),
  [TWINS, `@@${EDIT}\n@@\n+# end`, /more than one place/],
  [CODE, '@@ def f():\n-    x = 1\n+    new', /more than one place: lines 3, 7/],
  ['class A:\n  def f():\n    x\n  def g():\n    x\n', '@@ class A:\n-    x', /lines 3, 5/],
  ['def a():\n    return 1\ndef b():\n    pass\n', `@@ def b${EDIT}`, /not in the file below "def b"/],
  [`${TWINS}def c():\n    return 1\n`, `@@ def b${EDIT}\n@@ def a${EDIT}`, /hunks go in file order/],
  [TWINS, '@@ def c\n+    pass', /anchor "def c" is not in the file/],
  [TWINS, '@@ def\n+    pass', /more than one place: lines 2, 4/],
  [TWINS, '@@ def b\n+    pass\n@@ def a\n+    pass', /hunks go in file order/],
  [TWINS, '@@ -9,0 +10 @@\n+pass', /place for these lines is not in the file/],
  [TWINS, '@@ -2,1 +2,2 @@\n+pass', /more than one place/],
  [TWINS, '@@ -1,0 +2 @@ def b\n+pass', /more than one place/],
])('a place that is unknown or in doubt is refused: %#', (text, diff, message) =>
  expect(() => updateText(text, diff)).toThrow(message),
);

test.each([
  ['context', 'one\ntwo\nsix\n', '@@\n one\n-two\n+ten\n six', 'one\nten\nsix\n'],
  ['no header', 'one\ntwo\n', '-two\n+ten\n', 'one\nten\n'],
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
  ['an unknown anchor over lines that occur once', 'a\nb\n', '@@ gone\n-b\n+B', 'a\nB\n'],
  ['wrong numbers over lines that occur once', 'a\nb\n', '@@ -7 +7 @@\n-b\n+B', 'a\nB\n'],
  ['part of an anchor is whole words', 'def bar():\n x\ndef b():\n x\n', '@@ def b\n- x', 'def bar():\n x\ndef b():\n'],
  ['a mention is not the anchor', '# f\ndef e():\n x\ndef f():\n x\n', '@@ f\n- x', '# f\ndef e():\n x\ndef f():\n'],
  ['a loose match in the block beats an exact one beyond', 'a:\n x \nb:\n x\n', '@@ a:\n- x', 'a:\nb:\n x\n'],
  ['a signature on several lines', 'f(\n a\n):\n x\ng():\n x\n', '@@ f(\n- x', 'f(\n a\n):\ng():\n x\n'],
  ['a heading means the next match', '[a]\ni\nk\n[b]\nk\n', '@@ [a]\n-k', '[a]\ni\n[b]\nk\n'],
  ['numbers within a block', 'f:\n x\n y\n x\n', '@@ -4 +3,0 @@ f:\n- x', 'f:\n x\n y\n'],
  ['numbers are those of the old file', 'x\nx\nx\n', '@@ -0,0 +1 @@\n+a\n@@ -2 +3 @@\n-x\n+b', 'a\nx\nb\nx\n'],
  ['an addition by number', 'a\nb\nc\n', '@@ -2,0 +3,1 @@\n+z', 'a\nb\nz\nc\n'],
  ['an addition below part of a line', TWINS, '@@ def b\n+    z', TWINS.replace('(x):', '(x):\n    z')],
  ['a diff indented as a whole', 'a\nb\n', '    @@\n     a\n    -b\n    +B\n', 'a\nB\n'],
  ['an indented end of file', 'x\ny\nx\n', '@@\n-x\n+z\n  *** End of File', 'x\ny\nz\n'],
  ['context that reads like a marker', 'a\n@@ b\nc\n', '@@\n a\n @@ b\n-c', 'a\n@@ b\n'],
  ['blank lines around hunks', 'a\nb\nc\n', '\n@@\n-a\n\n@@\n-c\n\n', 'b\n'],
  ['typography in the file', '“a” – b\nit’s\u00a0c\n', '@@\n "a" - b\n-it\'s c\n+d — e', '“a” – b\nd — e\n'],
  ['typography in the diff', '# a - b\nx\n# "c"\nx\n', '@@ # “c”\n-x', '# a - b\nx\n# "c"\n'],
  ['plain text beats its typographic twin', 'a – b\na - b\n', '@@\n-a - b', 'a – b\n'],
  ['an empty diff', 'a\n', '', 'a\n'],
  ['a CRLF diff to a file with no line ending', '', '@@\r\n+a\r\n+b\r\n', 'a\r\nb\r\n'],
])('update: %s', (_name, text, diff, expected) => expect(updateText(text, diff)).toBe(expected));

test('create', () => {
  expect(['\n', '@@\n+one', '  @@\n  +one'].map(createText)).toEqual(['', 'one', 'one']);
  expect(['+one\n+two', '+one\n+\n', '+one\r\n++\r\n', ''].map(createText)).toEqual([
    'one\ntwo',
    'one\n',
    'one\r\n+',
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
function makeDiff(before, after, isNumbered) {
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
    const header = isNumbered ? `@@ -${end > from ? from + 1 : from},${end - from} +0 @@` : '@@';
    hunks.push([header, ...before.slice(from, at).map((line) => ` ${line}`), ...lines].join('\n'));
    cursor = at = end;
  }
  return `${hunks.join('\n')}\n`;
}

function forAllTexts(check) {
  const line = fc.constantFrom('', 'a', 'b', ' a', 'a ', '\tb', '+a', '-', '@@', '*** End of File', 'é😀');
  const lines = fc.array(line, { minLength: 1, maxLength: 25, size: 'max' });
  const property = fc.property(lines, lines, fc.constantFrom('\n', '\r\n'), (before, after, ending) => {
    fc.pre(before.join('\n') !== after.join('\n') && (before.length > 1 || ending === '\n'));
    check((isNumbered) => updateText(before.join(ending), makeDiff(before, after, isNumbered)), after.join(ending));
  });
  fc.assert(property, { seed: 6, numRuns: 1_000 });
}

test('a numbered diff made from two texts turns one into the other', () =>
  forAllTexts((update, after) => expect(update(true)).toBe(after)));

test('without its numbers it does the same, or says that a place is in doubt', () => {
  const counts = { applied: 0, refused: 0 };
  forAllTexts((update, after) => {
    let text;
    try {
      text = update(false);
    } catch (error) {
      counts.refused++;
      return void expect(error.message).toContain('more than one place');
    }
    counts.applied++;
    expect(text).toBe(after);
  });
  expect(counts.applied).toBeGreaterThan(counts.refused);
  expect(counts.refused).toBeGreaterThan(0);
});
