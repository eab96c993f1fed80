import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { publicApi } from './declarations.mjs';

/** The API of a package whose `.d.ts` files are given as `{ name: text }`. */
function apiOf(files) {
  const root = mkdtempSync(join(tmpdir(), 'toolpool-api-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, `${name}.d.ts`), text);
  return publicApi([{ name: 'entry', types: join(root, 'index.d.ts') }]);
}

test.each([
  ['a member’s type', 'interface A { b: Other[] }'],
  ['a base', 'interface A extends Other {}'],
  ['a default', 'type A<B = Other> = B;'],
  ['an inline import', "type A = import('./other.js').Other;"],
  ['the type of a function', 'type A = typeof f; declare function f(b: Other): void;'],
  ['a function’s property', 'declare function A(): void; declare namespace A { var b: Other }'],
  ['a property that is a function', 'declare namespace A { export { f } } declare function f(): Other;'],
])('%s is listed', async (_name, text) => {
  const index = `import type { Other } from './other.js'; export ${text}`;
  expect(await apiOf({ index, other: 'export interface Other { reached: true }' })).toContain('reached');
});

test.each([
  ['a key or a parameter', 'interface A { Other(Other: 1): void }'],
  ['a string or a comment', "type A = /** Other */ 'Other';"],
  ['a type parameter', 'type A<Other> = Other;'],
  ['an inferred type', 'type A<B> = B extends (infer Other)[] ? Other : never;'],
  ['a mapped key', "type A = { [Other in 'b']: Other };"],
  ['a private member', 'declare class A { #private; private b: Other }'],
])('a name in %s is not followed', async (_name, text) => {
  expect(await apiOf({ index: `export ${text}\ninterface Other { reached: true }` })).not.toContain('reached');
});

test('moving, renaming on import and commenting change nothing', async () => {
  const together = await apiOf({
    index: 'interface B { b: 1 }\ndeclare function f(b: B): void;\nexport declare const a: { f: typeof f };',
  });
  const apart = await apiOf({
    index: "export { a } from './a.js';",
    a: "import { g as h } from './g.js';\nexport declare const a: {\n  /** Words. */\n  f: typeof h;\n};",
    g: "import type { B as C } from './b.js';\nexport declare function g(b: C): void;",
    b: 'export interface B {\n  b: 1;\n}',
  });
  expect(apart).toBe(together);
});

test('two declarations of one name are told apart', async () => {
  const api = await apiOf({
    index: "export type { A } from './a.js'; export type { B } from './b.js';",
    a: 'type Part = 1; export type A = Part;',
    b: 'type Part = 2; export type B = Part;',
  });
  expect(api).toBe('entry: A, B\n\ntype A = Part;\n\ntype B = Part$2;\n\ntype Part = 1;\n\ntype Part$2 = 2;\n');
});
