// The guarantees, lanes and the sandbox in stock Chromium, Firefox and WebKitGTK, with no debugger attached.
import { openBrowser } from './browsers.mjs';
import { CODE_CHECKS, CSP_WITH_TOOLS } from './code-checks.js';
import { expect, test } from './fixtures.js';
import { PLAYED } from './pages/modules/demo.js';
import { attempt, requests, STORAGE } from './pages/modules/escapes.js';
import { scenarios } from './pages/modules/guarantees.js';
import { scenarios as nested } from './pages/modules/nested.js';
import { afterReset, cspFor, error, expectSteps, ok, PYTHON_CHECKS } from './python-checks.js';
import { FAULTS, VALUES } from './sandbox-cases.js';
import { scenarios as laneScenarios } from './pages/modules/lanes.js';

for (const engine of ['chromium', 'firefox', 'webkit']) {
  const inEngine = test.extend({
    async run({ server }, use) {
      const browser = await openBrowser(engine, server);
      await use(browser.run);
      await browser.close();
    },
  });

  inEngine.describe(engine, () => {
    for (const [name, { expected, hits = [] }] of Object.entries(scenarios)) {
      inEngine(`guarantee ${name}`, async ({ run, server }) => {
        expect(await run('guarantees', 'runScenario', name)).toEqual(expected);
        expect(server.hits).toEqual(hits);
      });
    }

    for (const [name, { expected, needsOpfs }] of Object.entries(laneScenarios)) {
      // WebKitGTK has no `navigator.storage`.
      if (needsOpfs && engine === 'webkit') continue;
      inEngine(`lanes: ${name}`, async ({ run }) => {
        expect(await run('lanes', 'runScenario', name)).toEqual(expected);
      });
    }

    inEngine('the sandbox lets no request out, and reaches no storage', async ({ run, server }) => {
      const attempts = Object.entries({ ...requests(server.url), ...STORAGE });
      const codes = attempts.map(([, code]) => attempt(code));
      const results = await run('ready-made', 'runSandboxed', codes, { timeoutMs: 10_000 });
      expect(attempts.filter((_attempt, index) => results[index][1] !== 'stopped')).toEqual([]);
      expect(server.hits).toEqual([]);
    });

    inEngine('sandboxed code gives its value, and its errors name its own line', async ({ run }) => {
      const cases = [...VALUES, ...FAULTS];
      const results = await run(
        'ready-made',
        'runSandboxed',
        cases.map(([code]) => code),
      );
      expect(results.map(([, content], index) => [cases[index][0], content])).toEqual(cases);
    });

    inEngine('the sandbox keeps nothing from one call to the next', async ({ run }) => {
      const leave = `globalThis.left = 1; ${attempt("await caches.open('left')")}`;
      const codes = [leave, attempt('left'), attempt("if (!(await caches.has('left'))) throw 0")];
      const [, ...later] = await run('ready-made', 'runSandboxed', codes);
      expect(later.map(([, content]) => content)).toEqual(['stopped', 'stopped']);
    });

    inEngine('an endless loop in the sandbox times out, and the next call works', async ({ run }) => {
      expect(await run('ready-made', 'runSandboxed', ['for (;;);', 'return 1'], { timeoutMs: 3_000 })).toEqual([
        ['timeout', expect.stringContaining('timed out')],
        ['ok', '1'],
      ]);
    });

    inEngine('an endless shell loop times out, and the files stay', async ({ run }) => {
      expect(await run('ready-made', 'loopInShell')).toMatchObject([
        ['ok', expect.any(String)],
        ['timeout', expect.any(String)],
        ['ok', expect.stringContaining('kept')],
      ]);
    });

    for (const [name, { expected, hits = [] }] of Object.entries(nested)) {
      inEngine(`nested calls and scopes: ${name}`, async ({ run, server }) => {
        expect(await run('nested', 'runScenario', name)).toEqual(expected);
        expect(server.hits).toEqual(hits);
      });
    }
    for (const [name, check] of Object.entries(CODE_CHECKS)) inEngine(name, ({ run, server }) => check(run, server));

    inEngine('code calls a tool under its documented CSP', async ({ server }) => {
      server.csp = CSP_WITH_TOOLS;
      const browser = await openBrowser(engine, server);
      const results = await browser.run('code', 'runAll', ['tools.add({ a: 1 })']).finally(browser.close);
      expect(results).toEqual([['ok', '2', 0]]);
    });

    for (const [name, check] of Object.entries(PYTHON_CHECKS)) {
      inEngine(name, async ({ server }) => {
        inEngine.slow();
        server.csp = cspFor(name);
        const browser = await openBrowser(engine, server);
        await check(browser.run, server).finally(browser.close);
      });
    }

    inEngine("the demo's scenarios", async ({ run }) => {
      inEngine.slow();
      expect(await run('demo', 'playAll')).toEqual(PLAYED);
    });

    // Other engines set no limit on a worker's heap, so there the bomb would take the machine's memory.
    if (engine !== 'chromium') return;
    inEngine('a heap bomb in the JavaScript sandbox takes Python with it, and Python comes back', async ({ run }) => {
      inEngine.slow();
      await run('python', 'open');
      await expectSteps(run, [
        ['kept = 1', ok()],
        [{ js: 'const kept = []; for (;;) kept.push(new Array(1e6).fill(0.5))', timeoutMs: 200_000 }, error(/memory/)],
        ['kept', error(/crashed/)],
        ["'kept' in globals()", afterReset('False')],
      ]);
    });
    inEngine('the page survives a heap bomb in the sandbox, and the next call works', async ({ run }) => {
      const bomb = 'const kept = []; for (;;) kept.push(new Array(1e6).fill(0.5))';
      expect(await run('ready-made', 'runSandboxed', [bomb, 'return 1'], { timeoutMs: 80_000 })).toEqual([
        ['error', expect.stringContaining('ran out of memory')],
        ['ok', '1'],
      ]);
    });
  });
}
