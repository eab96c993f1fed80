// Installs the package into new applications outside the checkout, and runs the README's example in them.
import { execSync, spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { examplesIn } from '../scripts/markdown.mjs';
import { expect, test } from './fixtures.js';

const run = (command, cwd) => execSync(command, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] }).trim();
const html = (script) =>
  `<!doctype html><button id="stop">Stop</button><script type="module" src="${script}"></script>`;
const SCRIPT = JSON.stringify({
  calls: [
    { name: 'find_matches', args: { pattern: '\\d+', text: 'a1 b22' } },
    { name: 'find_matches', args: { pattern: '^(a+)+$', text: `${'a'.repeat(60)}!` } },
  ],
});

const SOURCES = {
  tarball: (app) => `./${run(`npm pack --silent --pack-destination "${app}"`).split('\n').at(-1)}`,
  // The last commit, not the working tree.
  git: () => `git+${pathToFileURL(process.cwd())}#${run('git rev-parse HEAD')}`,
};

/** Writes the README's files, pointed at the stand-in model. */
function writeExample(folder, baseUrl, extension) {
  for (const { name, code } of examplesIn('README.md').slice(0, 2)) {
    let text = code
      .replace(/'http:\/\/localhost[^']*'/, baseUrl)
      .replace(/'Find the numbers[^']*'/, () => JSON.stringify(SCRIPT));
    if (extension === 'js')
      text = text
        .replace(/: OpenAI\.\w+\[]/, '')
        .replace(')!.', ').')
        .replace('worker.ts', 'worker.js');
    writeFileSync(join(folder, name.replace(/ts$/, extension)), text);
  }
}

async function expectAnswer(page, url) {
  const logged = page.waitForEvent('console', (message) => message.text().startsWith('Saw: '));
  await page.goto(url);
  expect((await logged).text()).toMatch(/^Saw: \["1","22"] \| The call timed out after 2000 ms/);
}

async function expectBuildToWork(page, server, app) {
  cpSync(join(app, 'dist'), '.build/installed', { recursive: true });
  await expectAnswer(page, `${server.url}/installed/`);
  rmSync('.build/installed', { recursive: true });
}

let app;
test.beforeEach(() => {
  test.setTimeout(900_000);
  app = mkdtempSync(join(tmpdir(), 'toolpool-app-'));
  writeFileSync(join(app, 'package.json'), '{ "private": true, "type": "module" }');
});
test.afterEach(() => rmSync(app, { recursive: true, force: true }));

for (const [name, source] of Object.entries(SOURCES)) {
  test(`the ${name} install works in Vite, in dev and in a build`, async ({ page, server }) => {
    run(`npm install "${source(app)}" vite@8 zod openai`, app);
    writeFileSync(join(app, 'index.html'), html('./agent.ts'));
    writeExample(app, `'${server.url}/model'`, 'ts');

    const dev = spawn(process.execPath, ['node_modules/vite/bin/vite.js', '--host', '127.0.0.1'], {
      cwd: app,
      env: { ...process.env, NO_COLOR: '1', FORCE_COLOR: '0' },
    });
    try {
      const url = await new Promise((resolve, reject) => {
        dev.stdout.on('data', (data) => /http:\/\/\S+/.test(data) && resolve(/http:\/\/\S+/.exec(data)[0]));
        dev.on('exit', () => reject(new Error('Vite ended before it listened')));
      });
      await expectAnswer(page, url);
    } finally {
      await page.goto('about:blank');
      dev.kill();
    }

    run('npx vite build --base ./', app);
    await expectBuildToWork(page, server, app);
  });
}

test('the tarball install works in webpack', async ({ page, server }) => {
  run(`npm install "${SOURCES.tarball(app)}" webpack@5 webpack-cli zod openai`, app);
  mkdirSync(join(app, 'src'));
  writeExample(join(app, 'src'), `'${server.url}/model'`, 'js');
  run('npx webpack --mode production --entry ./src/agent.js --output-public-path ./', app);
  writeFileSync(join(app, 'dist/index.html'), html('./main.js'));
  await expectBuildToWork(page, server, app);
});
