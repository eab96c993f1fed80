// What Python must do in every engine. `run(module, name, ...args)` calls an export in the page.
import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { attempt, requests, STORAGE } from './pages/modules/escapes.js';

export const PYTHON_CSP = /^Content-Security-Policy: (.*)$/m.exec(readFileSync('docs/python.md', 'utf8'))[1];

const matching = (content) => (content instanceof RegExp ? expect.stringMatching(content) : content);
export const ok = (content = expect.any(String), more = {}) => ({ status: 'ok', content: matching(content), ...more });
export const error = (content, more = {}) => ({ status: 'error', content: matching(content), ...more });
export const afterReset = (value) => ok(new RegExp(`was reset.*\\n${value}$`), { reset: true });
export const CANCELLED = { status: 'cancelled', content: expect.any(String) };
export const TIMED_OUT = { status: 'timeout', content: expect.stringContaining('state may have been lost') };

/** Has the page cancel the call. It sends the request and does not wait, so the lines after it run. */
export const STOP_ME = 'tools.ready().send(None)';

/** Takes `[step, expected]` pairs in order. */
export async function expectSteps(run, cases) {
  const results = await run(
    'python',
    'steps',
    cases.map(([step]) => step),
  );
  for (const [index, [step, expected]] of cases.entries()) {
    expect.soft(results[index], JSON.stringify(step)).toEqual(expected);
  }
}

const interrupted = (line) => [
  [
    `seen = None\ntry:\n  ${STOP_ME}\n  ${line}\nexcept BaseException as e:\n  seen = type(e).__name__\n  raise`,
    CANCELLED,
  ],
  ['kept, seen', ok("(42, 'KeyboardInterrupt')")],
];

const killed = (code) => [
  ['kept = 42', ok()],
  [{ code, cancelGraceMs: 300 }, CANCELLED],
  ["'kept' in globals()", afterReset('False')],
];

/** Runs JavaScript where Python does, through `import js`. */
const throughJs = (body) => `import js\nawait js.eval(${JSON.stringify(`(async () => { ${body} })()`)})`;

/** Containment is checked on a page with no policy, which would otherwise do the frame's work. */
export const cspFor = (name) => (name.startsWith('a stop') ? PYTHON_CSP : undefined);

export const PYTHON_CHECKS = {
  async 'a stop interrupts Python and keeps its variables, and code that goes on is killed'(run) {
    await run('python', 'open');
    await expectSteps(run, [
      ['import asyncio, re, time\nkept = 42\nasync def spin():\n  while True: pass', ok()],
      ...interrupted('while True: pass'),
      ...interrupted('time.sleep(600)'),
      ...interrupted('await asyncio.sleep(600)'),
      ...interrupted("re.match('(a+)+$', 'a' * 60 + '!')"),
      ...interrupted('await asyncio.gather(spin(), spin())'),
      ['await tools.ready()', CANCELLED],
      [{ code: 'while True: pass', timeoutMs: 300 }, TIMED_OUT],
      [{ code: 'time.sleep(600)', timeoutMs: 300 }, TIMED_OUT],
      [
        `try:\n  ${STOP_ME}\n  while True: pass\nfinally:\n  time.sleep(0.2)\n  await asyncio.sleep(0.1)\n  kept += 1`,
        CANCELLED,
      ],
      ...[1, 2, 4, 8].map((timeoutMs) => [{ code: 'await asyncio.sleep(600)', timeoutMs }, TIMED_OUT]),
      ['kept', ok('43')],
      ...killed(`${STOP_ME}\nwhile True:\n  try: time.sleep(600)\n  except BaseException: pass`),
      ...killed(`${STOP_ME}\nsum(range(10**12))`),
    ]);
    const { frames, fetched } = await run('python', 'observe');
    expect([frames, fetched.length]).toEqual([1, 5]);
  },

  async 'Python lets no request out, and reaches no storage and no page'(run, server) {
    await run('python', 'open');
    const attempts = Object.values({ ...requests(server.url), ...STORAGE });
    const url = (name) => `'${server.url}/hit/${name}'`;
    await expectSteps(run, [
      [
        throughJs(attempt("await fetch(URL.createObjectURL(new Blob()), { method: 'POST' }).catch(() => {})")),
        ok("'got through'"),
      ],
      ...attempts.map((code) => [throughJs(attempt(code)), ok("'stopped'")]),
      [`from pyodide.http import pyfetch\nawait pyfetch(${url('pyfetch')})`, error(/There is no network here/)],
      [`from pyodide.http import open_url\nopen_url(${url('open_url')})`, error(/Error/)],
      [
        `import pyodide_js\nawait pyodide_js.loadPackage(${url('a-1.0-py3-none-any.whl')})\nimport a`,
        error(/No module/),
      ],
      ["js.origin, hasattr(js, 'document')", ok("('null', False)")],
    ]);
    expect(server.hits).toEqual([]);
  },
};
