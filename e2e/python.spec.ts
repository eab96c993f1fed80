import { expect, test as base } from './fixtures.js';
import {
  afterReset,
  CANCELLED,
  cspFor,
  error,
  expectSteps,
  ok,
  PYTHON_CHECKS,
  PYTHON_CSP,
  STOP_ME,
} from './python-checks.js';

const test = base.extend({
  run: ({ inPage }, use) =>
    use((...order) => inPage(async ([module, name, ...args]) => (await load(module))[name](...args), order)),
});
test.slow();

for (const [name, check] of Object.entries(PYTHON_CHECKS)) {
  test(name, ({ run, server }) => {
    server.csp = cspFor(name);
    return check(run, server);
  });
}

// The functions of matplotlib's that are used, with one figure open. matplotlib itself is not run.
const STAND_IN_PYPLOT = `
class pyplot:
  open = [1]
  get_fignums = lambda: pyplot.open
  figure = lambda number: pyplot
  savefig = lambda file, **options: file.write(b'\\x89PNG\\r\\n\\x1a\\n')
  close = lambda which: pyplot.open.clear()
sys.modules['matplotlib.pyplot'] = pyplot`;

test('Python has a notebook’s habits, calls tools, and gives bad input one clear result', async ({ run }) => {
  await run('python', 'open');
  const caught = (call) => `try: await ${call}\nexcept ToolError as e: print(e.code, e.message)`;
  await expectSteps(run, [
    ['x = 6', ok('The code ran, and printed nothing.')],
    ['import asyncio, sys\nawait asyncio.sleep(0)\nx * 7', ok('42')],
    ["print('a', end=''); print('é', file=sys.stderr); print('c', end=''); 'd'", ok("aé\nc\n'd'")],
    ['```python\nx\n```', ok('6')],
    ['  y = 1\n  y', ok('1')],
    ['"""a\n  \nb"""', ok("'a\\n  \\nb'")],
    [
      "print('before')\ndef f(): return 1 / 0\nf()",
      error(
        /^The tool failed: before\nTraceback .*\n {2}File "<cell \d+>", line 3, in <module>\n {4}f\(\)[^]*ZeroDivisionError: division by zero$/,
      ),
    ],
    ['x = (', error(/^The tool failed: +File "<cell \d+>", line 1[^]*SyntaxError/)],
    ['async def main(): return await asyncio.sleep(0, 5)\nasyncio.run(main())', ok('5')],
    [`${STOP_ME}\nasyncio.run(asyncio.sleep(600))`, CANCELLED],
    ['input()', error(/nobody to answer input/)],
    ["print('bye'); exit()", ok('bye\n[The code called exit(0).]')],
    ['sys.exit(3)', error(/exit\(3\)/)],
    ['def down(): down()\ndown()', error(/RecursionError/)],
    ['bytearray(2**31 - 100)', error(/MemoryError/)],
    [
      { code: "for n in range(50_000): print(f'{n:9}')", maxOutputChars: 500 },
      ok(/^ +0\n[^]*\n\[4995\d\d characters cut]\n[^]* 49999$/),
    ],
    ['task = asyncio.create_task(asyncio.sleep(600))', ok(/outlasted the code were cancelled: 1/)],
    ["await tools['echo-back']({'a': [1, None, True]}, b='é')", ok("{'a': [1, None, True], 'b': 'é'}")],
    ["sum(r['n'] for r in await asyncio.gather(*(tools['echo-back'](n=n) for n in range(150))))", ok('11175')],
    [caught('tools.fail()'), ok('tool_error Out of stock')],
    [caught('tools.unlisted()'), ok(/^unknown_tool There is no tool named "unlisted"/)],
    [caught('tools.fail({"a": {1}})'), ok(/^invalid_arguments .*set/)],
    ["open('a.txt', 'w').write('one')", ok(/^3\n/, { files: ['a.txt 3'] })],
    ["open('a.txt', 'w').write('two'); 1 / 0", error(/changed no file/)],
    ["x, open('a.txt').read()", ok("(6, 'one')")],
    [STAND_IN_PYPLOT, ok(undefined, { images: ['image/png'] })],
    ['pyplot.open', ok('[]')],
    ['pyplot.open.append(1); sys.exit(0)', ok(undefined, { images: ['image/png'] })],
    ['pyplot.open.append(1); sys.exit(1)', error(/exit\(1\)/)],
    ['pyplot.open', ok('[]')],
    ['import os; os._exit(1)', error(/ended Python itself/)],
    ['1', afterReset('1')],
    ['held = []\nwhile True: held.append(bytes(300_000_000))', error(/ran out of memory/)],
    ['2', afterReset('2')],
    ['deep = []\nfor _ in range(10**5): deep = [deep]\nrepr(deep)', error(/recurs/i)],
    ['3', expect.objectContaining({ status: 'ok' })],
  ]);
});

for (const [store, workspace] of Object.entries({ 'the page': true, IndexedDB: 'python' })) {
  test(`Python shares /workspace with the shell, in ${store}`, async ({ run }) => {
    await run('python', 'open', { workspace });
    const write = (path, text) => `_ = open('${path}', 'w').write('${text}')`;
    const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
    await expectSteps(run, [
      ["import base64, os, shutil\nos.getcwd(), open('given.txt').read()", ok("('/workspace', 'given')")],
      [
        `os.makedirs('out/deep'); os.symlink('given.txt', 'link'); ${write('out/fake.png', 'no')}\n_ = open('out/dot.png', 'wb').write(base64.b64decode('${PNG}'))`,
        ok(/Files for the user/, { files: ['out/fake.png 2', 'out/dot.png 70'], images: ['image/png'] }),
      ],
    ]);
    expect((await run('python', 'observe')).called).toEqual(['python']);
    await expectSteps(run, [
      // Notes each file that is copied in.
      [
        "import pyodide_js\nwrites = []\nFS = pyodide_js.FS\nFS.writeFile = __import__('js').eval('(write, note) => (path, bytes) => (note(path), write(path, bytes))')(FS.writeFile, __import__('pyodide.ffi').ffi.create_proxy(writes.append))",
        ok(),
      ],
      [{ shell: 'cat link out/fake.png; echo "n = 5" > mine.py; rm out/fake.png' }, ok('givenno')],
      [
        "import mine\nmine.n, sorted(os.listdir('out')), writes",
        ok("(5, ['deep', 'dot.png'], ['/workspace/mine.py'])"),
      ],
      [
        `${write('given.txt', 'spoilt')}; shutil.rmtree('out'); ${write('new', '')}\n${STOP_ME}\nwhile True: pass`,
        CANCELLED,
      ],
      ["open('given.txt').read(), sorted(os.listdir())", ok("('given', ['given.txt', 'link', 'mine.py', 'out'])")],
      [{ code: `${write('given.txt', 'spoilt')}\n${STOP_ME}\nsum(range(10**12))`, cancelGraceMs: 100 }, CANCELLED],
      ["open('link').read()", afterReset("'given'")],
      [
        `${write('both', 'python')}\nawait tools.shell(commands=['echo shell > both'])`,
        error(/Another call changed \/workspace\/both/),
      ],
      ["_ = open('big', 'wb').write(bytes(65 * 2**20))", error(/over its limit/)],
      ["import os, shutil\nos.rename('both', 'moved'); shutil.rmtree('out')", ok(undefined, { files: ['moved 6'] })],
      [{ shell: 'ls; cat given.txt moved' }, ok(/^given.txt\nlink\nmine.py\nmoved\ngivenshell/)],
    ]);
    const batch = [
      { code: write('turn', '1') },
      { shell: 'cat turn; echo 2 > turn' },
      { code: "int(open('turn').read())" },
    ];
    expect((await run('python', 'inOneBatch', batch, { sequential: true })).slice(1)).toEqual(['1', '2']);
    const endings = await run('python', 'stopWrites', 30);
    expect(['ok,true,true,false', 'cancelled,false,false,false']).toEqual(expect.arrayContaining(endings));
  });
}

test('Python loads when needed, with its packages, and each scope has its own', async ({ run }) => {
  await run('python', 'open', { packages: ['/pyodide/listed-1.0-py3-none-any.whl'] });
  expect(await run('python', 'observe')).toMatchObject({ frames: 0, fetched: [] });
  await expectSteps(run, [['import listed\nx = listed.value\nx', ok("'listed'")]]);
  await run('python', 'delayWheel', 4_000);
  await expectSteps(run, [
    [{ code: 'import outer\nouter.value', timeoutMs: 3_500 }, ok('42')],
    [
      'import nothing_such',
      error(/No module named 'nothing_such'\n.*Available: the standard library, listed\.\n.*numpy/),
    ],
    ['import altered', error(/altered-1.0-py3-none-any.whl: it is missing, or not as the lock file has it/)],
    ["try: import altered\nexcept ImportError: print('without')", ok('without')],
    [{ code: "'x' in globals()", scope: 'a' }, ok('False')],
  ]);
  const draw = (scope) => ({ code: 'import random\nrandom.random()', scope });
  const drawn = await run('python', 'steps', [draw(), draw('a')]);
  expect(new Set(drawn.map(({ content }) => Number(content))).size).toBe(2);

  const { frames, fetched, progress } = await run('python', 'observe');
  expect([frames, fetched.filter((name) => name === 'pyodide.asm.wasm').length]).toEqual([2, 1]);
  expect(progress).toEqual(expect.arrayContaining(['Fetching Python', 'Starting Python', 'Fetching outer']));
  await run('python', 'reset');
  expect((await run('python', 'observe')).frames).toBe(1);
  await run('python', 'warm');
  expect((await run('python', 'observe')).frames).toBe(2);
  await run('python', 'dispose');
  expect((await run('python', 'observe')).frames).toBe(0);
});

test('a restart uses the snapshot, and a Pyodide without snapshots starts cold', async ({ run }) => {
  const FROM_SNAPSHOT = "import pyodide_js\nbool(getattr(pyodide_js._api.config, '_loadSnapshot', None))";
  for (const [indexURL, expected] of Object.entries({ '/pyodide': 'True', '/pyodide-without-snapshots': 'False' })) {
    await run('python', 'open', { indexURL });
    await expectSteps(run, [
      ['import os; os._exit(0)', error(/ended Python itself/)],
      [FROM_SNAPSHOT, afterReset(expected)],
    ]);
  }
});

test('with a nonce and no `connect-src blob:`, busy code runs to its end, or else is killed', async ({
  run,
  server,
}) => {
  server.csp = PYTHON_CSP.replace(/'sha256-.*?'/, "'nonce-abc1'").replace(/; connect-src.*/, '');
  await run('python', 'open', { nonce: 'abc1' });
  await expectSteps(run, [
    ['import time; time.sleep(0.2); 1', ok('1')],
    [{ code: `${STOP_ME}\nwhile True: pass`, cancelGraceMs: 300 }, CANCELLED],
    ['2', afterReset('2')],
  ]);
});

test('a start that fails says why, and leaves no frame', async ({ run, server }) => {
  server.csp = PYTHON_CSP.replace(" 'wasm-unsafe-eval'", '');
  for (const [options, why] of [
    [{ indexURL: '/nowhere' }, /\/nowhere\/pyodide\.mjs: the server answered 404/],
    [{ packages: ['nothing-such'] }, /nothing-such is not in Pyodide's lock file/],
    [{}, /must allow blob: and 'wasm-unsafe-eval'/],
  ]) {
    await run('python', 'open', options);
    await expectSteps(run, [['1', error(why)]]);
    expect((await run('python', 'observe')).frames).toBe(0);
  }
});
