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

/** A second page, for the ready-made tools, whose dependencies are what a bundler is likeliest to trip on. */
function writeReadyMade(folder) {
  const worker = examplesIn('docs/workspace.md').find(({ name }) => name === 'workspace.worker.ts');
  writeFileSync(join(folder, 'workspace.worker.js'), worker.code);
  writeFileSync(
    join(folder, 'ready-made.js'),
    `import { createToolPool } from 'toolpool';
    import { computerTool, elementDriver } from 'toolpool/computer';
    import { javascriptTool } from 'toolpool/sandbox';
    const pool = createToolPool({
      worker: () => new Worker(new URL('./workspace.worker.js', import.meta.url), { type: 'module' }),
      pageTools: { js: javascriptTool(), computer: computerTool(elementDriver(document.body)) },
    });
    const [shell, js, computer] = await pool.run([
      { name: 'shell', arguments: { commands: ['cat notes.txt'] } },
      { name: 'js', arguments: { code: 'return 6 * 7' } },
      { name: 'computer', arguments: { actions: [{ type: 'screenshot' }] } },
    ]);
    console.log('Saw:', shell.content.trim(), js.content, computer.images[0].mediaType);`,
  );
}

const README_ANSWER = /^Saw: \["1","22"] \| The call timed out after 2000 ms/;
const READY_MADE_ANSWER = /^Saw: .*Hello.* 42 image\/png$/s;

async function expectAnswer(page, url, answer) {
  const logged = page.waitForEvent('console', (message) => message.text().startsWith('Saw: '));
  await page.goto(url);
  expect((await logged).text()).toMatch(answer);
}

async function expectBuildToWork(page, server, app, answer) {
  cpSync(join(app, 'dist'), '.build/installed', { recursive: true });
  await expectAnswer(page, `${server.url}/installed/`, answer);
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
    run(`npm install "${source(app)}" vite@8 zod openai just-bash modern-screenshot`, app);
    writeFileSync(join(app, 'index.html'), html('./agent.ts'));
    writeExample(app, `'${server.url}/model'`, 'ts');
    writeFileSync(join(app, 'ready-made.html'), html('./ready-made.js'));
    writeReadyMade(app);

    const dev = spawn(process.execPath, ['node_modules/vite/bin/vite.js', '--host', '127.0.0.1'], {
      cwd: app,
      env: { ...process.env, NO_COLOR: '1', FORCE_COLOR: '0' },
    });
    try {
      const url = await new Promise((resolve, reject) => {
        dev.stdout.on('data', (data) => /http:\/\/\S+/.test(data) && resolve(/http:\/\/\S+/.exec(data)[0]));
        dev.on('exit', () => reject(new Error('Vite ended before it listened')));
      });
      await expectAnswer(page, url, README_ANSWER);
      await expectAnswer(page, `${url}ready-made.html`, READY_MADE_ANSWER);
    } finally {
      await page.goto('about:blank');
      dev.kill();
    }

    run('npx vite build --base ./', app);
    await expectBuildToWork(page, server, app, README_ANSWER);
    cpSync(join(app, 'ready-made.html'), join(app, 'index.html'));
    run('npx vite build --base ./', app);
    await expectBuildToWork(page, server, app, READY_MADE_ANSWER);
  });
}

test('the tarball install works in webpack', async ({ page, server }) => {
  run(`npm install "${SOURCES.tarball(app)}" webpack@5 webpack-cli zod openai just-bash modern-screenshot`, app);
  mkdirSync(join(app, 'src'));
  writeExample(join(app, 'src'), `'${server.url}/model'`, 'js');
  run('npx webpack --mode production --entry ./src/agent.js --output-public-path ./', app);
  writeFileSync(join(app, 'dist/index.html'), html('./main.js'));
  await expectBuildToWork(page, server, app, README_ANSWER);

  writeReadyMade(join(app, 'src'));
  writeFileSync(join(app, 'webpack.config.js'), "export default { externals: { 'node:zlib': 'var {}' } };");
  run('npx webpack --mode production --entry ./src/ready-made.js --output-public-path ./', app);
  await expectBuildToWork(page, server, app, READY_MADE_ANSWER);
});
