// Follows docs/python.md in new applications outside the checkout, under its CSP. It needs npm, and pip for numpy.
import { execSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { examplesIn } from '../scripts/markdown.mjs';
import { expect, test } from './fixtures.js';
import { CANCELLED, expectSteps, ok, PYTHON_CSP, STOP_ME } from './python-checks.js';

const NUMPY = 'numpy-2.6.0rc1-cp314-cp314-pyemscripten_2026_0_wasm32.whl';
const [, STEPS] = /^```sh\n(.*?)^```/ms.exec(readFileSync('docs/python.md', 'utf8'));

const shell = (command, cwd) => execSync(command, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] }).trim();
const html = (script) => `<!doctype html><script type="module" src="${script}"></script>`;

const BUILDS = {
  'vite@8'(app) {
    writeFileSync(join(app, 'index.html'), html('./python.js'));
    shell('npx vite build --base ./', app);
  },
  'webpack@5 webpack-cli'(app) {
    shell('npx webpack --mode production --entry ./python.js --output-public-path ./', app);
    cpSync(join(app, 'public'), join(app, 'dist'), { recursive: true });
    writeFileSync(join(app, 'dist/index.html'), html('./main.js'));
  },
};

test.beforeEach(({ server }) => {
  test.setTimeout(900_000);
  server.csp = PYTHON_CSP;
});

for (const [bundler, build] of Object.entries(BUILDS)) {
  test(`Python works from the tarball with ${bundler}`, async ({ page, server }) => {
    const app = mkdtempSync(join(tmpdir(), 'toolpool-app-'));
    try {
      writeFileSync(join(app, 'package.json'), '{ "private": true, "type": "module" }');
      const tarball = shell(`npm pack --silent --pack-destination "${app}"`).split('\n').at(-1);
      shell(`npm install ./${tarball} ${bundler}`, app);
      shell(STEPS, app);
      writeFileSync(join(app, 'python.js'), examplesIn('docs/python.md')[0].code.replace(': string', ''));
      build(app);
      cpSync(join(app, 'dist'), '.build/installed', { recursive: true });

      const logged = page.waitForEvent('console', { predicate: (message) => message.type() === 'log', timeout: 0 });
      await page.goto(`${server.url}/installed/`);
      expect((await logged).text()).toBe('timeout 4');
    } finally {
      for (const folder of [app, '.build/installed']) rmSync(folder, { recursive: true, force: true });
    }
  });
}

test('numpy’s WebAssembly wheel loads, and a stop keeps its arrays', async ({ inPage }) => {
  mkdirSync('.build/wheels', { recursive: true });
  const target = '--only-binary :all: --python-version 3.14 --platform pyemscripten_2026_0_wasm32';
  shell(`pip download --no-deps ${target} --dest .build/wheels numpy==2.6.0rc1`);
  const run = (...order) => inPage(async ([module, name, ...args]) => (await load(module))[name](...args), order);
  await run('python', 'open', { packages: [`/wheels/${NUMPY}`], timeoutMs: 300_000 });
  await expectSteps(run, [
    ['import numpy as np\na = np.diag([2.0, 4.0])\nnp.linalg.inv(a).tolist()', ok('[[0.5, 0.0], [0.0, 0.25]]')],
    [`${STOP_ME}\nwhile True: a @ a`, CANCELLED],
    ['a.sum().item()', ok('6.0')],
  ]);
});
