// Installs the package into new applications outside the checkout, and runs the README's example in them.
import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { examplesIn } from '../scripts/markdown.mjs';
import { expect, test } from './fixtures.js';
import { makeApp, run, tarball } from './new-app.js';

const html = (script) =>
  `<!doctype html><button id="stop">Stop</button><script type="module" src="${script}"></script>`;

const findMatches = (pattern, text) => ({ name: 'find_matches', args: { pattern, text } });
const SUCCEEDS = findMatches('\\d+', 'a1 b22');
const THROWS = findMatches('(', 'a1 b22');
const TIMES_OUT = findMatches('^(a+)+$', `${'a'.repeat(60)}!`);
const IS_STOPPED = findMatches('^(a+)+$', `${'a'.repeat(60)}! Stop me.`);

const SOURCES = {
  tarball,
  // The last commit, not the working tree.
  git: () => `git+${pathToFileURL(process.cwd())}#${run('git rev-parse HEAD')}`,
};

/** Writes the README's files, pointed at the stand-in model. */
function writeExample(folder, baseUrl, extension) {
  for (const { name, code } of examplesIn('README.md').slice(0, 3)) {
    let text = code.replace(/'http:\/\/localhost[^']*'/, baseUrl);
    if (extension === 'js')
      text = text
        .replace(/: OpenAI\.\w+\[]/, '')
        .replace(')!.', ').')
        .replace("'./tools'", "'./tools.js'")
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
  const logged = page.waitForEvent('console', (message) => /^(Saw: |The call )/.test(message.text()));
  await page.goto(url);
  expect((await logged).text()).toMatch(answer);
}

async function expectBuildToWork(page, server, app, answer) {
  cpSync(join(app, 'dist'), '.build/installed', { recursive: true });
  await expectAnswer(page, `${server.url}/installed/`, answer);
  rmSync('.build/installed', { recursive: true });
}

/**
 * Clicks Stop once the tool is running on `text`. The tool gives no sign of that, so its worker's `match` is made to.
 * The click comes from within the page, where a slow test runner cannot let the tool's timeout come first.
 */
async function stopWhenMatching(page, text) {
  function announce(awaited) {
    const { match } = String.prototype;
    const channel = new BroadcastChannel('matching');
    String.prototype.match = function (pattern) {
      if (String(this) === awaited) channel.postMessage(null);
      return match.call(this, pattern);
    };
  }
  await page.route('**/tools.worker*.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${announce})(${JSON.stringify(text)});${await response.text()}` });
  });
  await page.addInitScript(() => {
    window.matching = new BroadcastChannel('matching');
    window.matching.onmessage = () => document.querySelector('#stop').click();
  });
}

/** The example keeps its `messages` to itself, but the SDK passes that very array to `JSON.stringify`. */
const exposeMessages = (page) =>
  page.addInitScript(() => {
    const { stringify } = JSON;
    JSON.stringify = (value, ...rest) => {
      window.messages ??= value?.messages;
      return stringify(value, ...rest);
    };
  });

let app;
test.beforeEach(({ server }) => {
  server.modelTurns = [{ calls: [SUCCEEDS, TIMES_OUT] }];
  test.setTimeout(900_000);
  app = makeApp();
});
test.afterEach(() => rmSync(app, { recursive: true, force: true }));

for (const [name, source] of Object.entries(SOURCES)) {
  test(`the ${name} install works in Vite, in dev and in a build`, async ({ page, server }) => {
    run(`npm install "${source()}" vite@8 zod openai just-bash modern-screenshot`, app);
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

test('the README’s example gets through a success, a throw, a timeout and Stop', async ({ page, server }) => {
  run(`npm install "${tarball()}" vite@8 zod openai`, app);
  writeFileSync(join(app, 'index.html'), html('./agent.ts'));
  writeExample(app, `'${server.url}/model'`, 'ts');
  run('npx vite build --base ./', app);

  server.modelTurns = [SUCCEEDS, THROWS, TIMES_OUT, IS_STOPPED].map((call) => ({ calls: [call] }));
  await stopWhenMatching(page, IS_STOPPED.args.text);
  await exposeMessages(page);
  await expectBuildToWork(page, server, app, /^The call was cancelled/);
  // The worker that replaces the killed one may still be loading.
  await page.unrouteAll({ behavior: 'ignoreErrors' });

  const messages = await page.evaluate(() => window.messages);
  expect(messages.filter(({ role }) => role === 'tool').map(({ content }) => content)).toEqual([
    '["1","22"]',
    expect.stringMatching(/^The tool failed: .*Invalid regular expression/),
    expect.stringMatching(/^The call timed out after 2000 ms/),
    expect.stringMatching(/^The call was cancelled\. It may have had effects/),
  ]);
  expect([server.modelRequests.length, server.modelRefusals]).toEqual([4, []]);

  // The conversation can go on from there, as it could not without the stopped call's answer.
  const goOn = async (history) => {
    const body = JSON.stringify({ messages: [...history, { role: 'user', content: 'Go on.' }] });
    return (await fetch(`${server.url}/model/chat/completions`, { method: 'POST', body })).status;
  };
  expect([await goOn(messages), await goOn(messages.slice(0, -1))]).toEqual([200, 400]);
});

test('the manual’s page works with no bundler, as does the sandbox', async ({ page, server }) => {
  run(`npm install "${tarball()}"`, app);
  const site = '.build/installed';
  cpSync(app, site, { recursive: true });
  try {
    for (const { name, code } of [...examplesIn('docs/setup.md', 'html'), ...examplesIn('docs/setup.md', 'js')]) {
      writeFileSync(join(site, name), code);
    }
    const logged = page.waitForEvent('console');
    await page.goto(`${server.url}/installed/`);
    expect((await logged).text()).toBe('HELLO');

    const answers = await page.evaluate(async (entries) => {
      const { createToolPool } = await import(`${entries}/index.js`);
      const { javascriptTool } = await import(`${entries}/sandbox.js`);
      const worker = () => new Worker('./tools.worker.js', { type: 'module' });
      const results = await createToolPool({ worker, pageTools: { js: javascriptTool() } }).run([
        // Only with its parser does the sandbox give the value of a last expression.
        { name: 'js', arguments: { code: '6 * 7' } },
        { name: 'shout', arguments: {} },
      ]);
      return results.map(({ content }) => content);
    }, `${server.url}/installed/node_modules/toolpool/dist/src/entries`);
    expect(answers).toEqual(['42', expect.stringMatching(/^Invalid arguments.*text/s)]);
  } finally {
    rmSync(site, { recursive: true });
  }
});

test('the tarball install works in webpack', async ({ page, server }) => {
  run(`npm install "${tarball()}" webpack@5 webpack-cli zod openai just-bash modern-screenshot`, app);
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
