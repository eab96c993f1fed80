// Code as models write it, with the content that it must give in every engine.
import { expect } from '@playwright/test';

const NOTHING = expect.stringContaining('Use `return`');
const ONCE = '42\n\nConsole:\nran';
const MAIN = 'async function main() { console.log("ran"); await new Promise((go) => setTimeout(go, 20)); return 42 }';

export const VALUES = [
  ['6*7', '42'],
  ['const a = await 6\na * 7; // the answer\n;', '42'],
  ['"text"', 'text'],
  ['1, (42)', '42'],
  ['{ a: 1 }', '{"a":1}'],
  ['{ "a": 1, b: [2] };', '{"a":1,"b":[2]}'],
  ['if (0) 1\nelse try { null.x } catch { 42 } finally { console.log("ran") }', ONCE],
  ['if(0)1;else[42]', '[42]'],
  ['if(0)1;else()=>42', '42'],
  ['if (1) return 42\n7', '42'],
  [MAIN, ONCE],
  ...['main()', 'await main();', 'main', 'return main()'].map((call) => [`${MAIN}\n${call}`, ONCE]),
  [`main()\n${MAIN}`, ONCE],
  [`(${MAIN})()`, ONCE],
  [MAIN.replace('main', ''), ONCE],
  [`${MAIN}\nmain().then(console.log)`, 'Console:\nran\n42'],
  [`${MAIN}\nconst started = main()`, 'Console:\nran'],
  ['async () => 42', '42'],
  ['const answer = (n = 6) => times(n)\nfunction times(n) { return n * 7 }', '42'],
  ['function main(n = 3) { return n ? main(n - 1) : 42 }\nfunction spare() { throw 0 }', '42'],
  ['function spare() { throw 0 }\nconsole.log("ran")', 'Console:\nran'],
  ['function add(a, b) { throw 0 }', NOTHING],
  ['function a() { throw 0 }\nfunction b() { throw 0 }', NOTHING],
  ['const timer = 1; setTimeout(() => console.log("ran"), 20)', 'Console:\nran'],
  ['console.log("ran"); new Promise(() => {})', expect.stringMatching(/^Console:\nran\n.*still pending/)],
];

const failure = (name, line) => expect.stringMatching(new RegExp(`^The tool failed: ${name}: .* \\(line ${line}\\)$`));

export const FAULTS = [
  ['const a = null;\n\n  a.x\nreturn 1', failure('TypeError', '3: a.x')],
  ['function f() {\r\n  throw new RangeError("no")\r\n}\r\nf()', failure('RangeError', '2: throw new .*')],
  ['await 0\nJSON.parse("{")', failure('SyntaxError', '2: JSON.*')],
  ['async function main() {\n  await 0\n  missing\n}', failure('ReferenceError', '3: missing')],
  ['async function () {\n  missing\n}', failure('ReferenceError', '2: missing')],
  ['```js\nlet a\nmissing\n```', failure('ReferenceError', '3: missing')],
  ['console.log("ran")\nconst b = ;\nb', failure('SyntaxError', '2: const b = ;')],
  ['let a\nlet a\na', failure('SyntaxError', '2: let a')],
  ['let a\nimport b from "b"\na', failure('SyntaxError', '2: import .*')],
  ['function () {\n  1\n  2 +* 3\n}', failure('SyntaxError', '3: 2 .*')],
  ['if (1) {\n  f()\n', 'The tool failed: SyntaxError: Unexpected end of input (line 2: f())'],
  ['setTimeout(() => {\n  missing\n})', expect.stringMatching(/^Console:\n\[uncaught] Ref.* \(line 2: missing\)$/)],
  [
    'async function f() {\n  missing\n}\nf()',
    expect.stringMatching(/^Console:\n\[uncaught] Ref.* \(line 2: missing\)$/),
  ],
];
