// Installs the package into a copy of examples/next, and uses that chat in Chromium.
// NEXT_APP names a copy that is installed already, to save the install while working on this check.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect as quickExpect, test } from './fixtures.js';

const SLOW = 900_000;
const expect = quickExpect.configure({ timeout: 120_000 });
// Building the test pages leaves NODE_ENV at production, under which npm skips TypeScript and `next dev` hangs.
const env = {
  ...process.env,
  NODE_ENV: undefined,
  NEXT_TELEMETRY_DISABLED: '1',
  NO_COLOR: '1',
  FORCE_COLOR: '0',
  MODEL_API_KEY: '',
};
const run = (command, cwd) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

const ENDLESS = 'below 9000000000';
let app = process.env.NEXT_APP;

test.describe.configure({ timeout: 300_000 });

test.beforeAll(() => {
  test.setTimeout(SLOW);
  if (process.env.NEXT_APP) return;
  app = mkdtempSync(join(tmpdir(), 'toolpool-next-'));
  const filter = (path) => !/^(node_modules|\.next|\.env.*)$/.test(basename(path));
  cpSync('examples/next', app, { recursive: true, filter });
  const tarball = run(`npm pack --silent --pack-destination "${app}"`).split('\n').at(-1);
  run(`npm install --no-audit --no-fund ./${tarball}`, app);
});

test.afterAll(() => {
  test.setTimeout(SLOW);
  if (!process.env.NEXT_APP) rmSync(app, { recursive: true, force: true, maxRetries: 5 });
});

async function serve(command) {
  const args = ['node_modules/next/dist/bin/next', command, '--hostname', '127.0.0.1', '--port', '0'];
  const child = spawn(process.execPath, args, { cwd: app, env });
  const exited = once(child, 'exit');
  let log = '';
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (data) => /Ready/.test((log += data)) && resolve(/http:\/\/127\S+/.exec(log)[0]));
    }
    exited.then(() => reject(new Error(`Next ended before it listened:\n${log}`)));
  });
  // The dev server compiles each route on its first request.
  for (const path of ['/', '/api/chat']) await (await fetch(url + path)).text();
  return { url, close: () => (child.kill(), exited) };
}

async function openChat(page, url) {
  const requests = [];
  page.on('request', (request) => request.url().endsWith('/api/chat') && requests.push(request.postDataJSON()));
  await page.goto(url);
  const chat = {
    requests,
    status: page.locator('form output'),
    answer: page.locator('article.assistant p').last(),
    calls: (state) => page.locator(`.call[data-state="${state}"]`),
    click: (name) => page.getByRole('button', { name, exact: true }).click(),
    async send(text) {
      await page.getByLabel('Message').fill(text);
      await page.getByLabel('Message').press('Enter');
    },
    async expectAnswer(text) {
      await expect(chat.answer).toHaveText(text);
      await expect(chat.status).toHaveText('ready');
    },
    /** The SDK refuses a history with an unanswered call. Any stray request would have come before this one. */
    async expectToGoOn(earlierRequests) {
      await chat.send('Hello');
      await chat.expectAnswer(/I only know keywords/);
      expect(requests).toHaveLength(earlierRequests + 1);
    },
  };
  return chat;
}

function itAvoidsEveryTrap(url) {
  test('a worker’s tool, the server’s own and an image reach the labelled stand-in', async ({ page }) => {
    const complaints = [];
    page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
    const chat = await openChat(page, url());
    await expect(page.getByText(/^Stand-in model/)).toBeVisible();
    await chat.send('Primes below 100, draw teal, and the time');
    await chat.expectAnswer(/^I was given: 25 primes; A square of teal with an image; \d{4}-.*Z$/);
    await expect(page.getByAltText('A square of teal')).toHaveJSProperty('naturalWidth', 64);
    expect([chat.requests.length, complaints]).toEqual([2, []]);
  });

  test('a failure reaches the model as an error', async ({ page }) => {
    const chat = await openChat(page, url());
    await chat.send('below 0');
    await chat.expectAnswer(/^I was given: an error \(.*below/s);
  });

  test('calls run side by side, the chat is busy meanwhile, and Stop ends it all', async ({ page }) => {
    const chat = await openChat(page, url());
    await chat.send(`${ENDLESS}, ${ENDLESS} and below 100`);
    await expect(chat.calls('running').filter({ hasText: /\d+ so far/ })).toHaveCount(2);
    await expect(chat.calls('output-available')).toContainText('25 primes');
    expect(await chat.status.textContent()).toBe('streaming');
    const workers = page.workers();
    await chat.click('Stop');
    await expect(chat.calls('output-error')).toHaveText([/cancelled/, /cancelled/]);
    await expect.poll(() => workers.filter((each) => !page.workers().includes(each)).length).toBeGreaterThanOrEqual(2);
    await chat.expectToGoOn(1);
  });

  test('Stop while a call still streams leaves a valid history', async ({ page }) => {
    // Holds the first reply back from the end of its call's arguments on.
    await page.addInitScript(() => {
      const { fetch } = window;
      window.fetch = async (url, options) => {
        const response = await fetch(url, options);
        if (url !== '/api/chat') return response;
        window.fetch = fetch;
        const text = await response.text();
        const start = new TextEncoder().encode(text.slice(0, text.indexOf('data: {"type":"tool-input-available"')));
        return new Response(new ReadableStream({ start: (stream) => stream.enqueue(start) }));
      };
    });
    const chat = await openChat(page, url());
    await chat.send('note: never');
    await expect(chat.calls('input-streaming')).toBeVisible();
    await chat.click('Stop');
    await expect(chat.calls('output-error')).toContainText('It did not run.');
    await chat.expectToGoOn(1);
  });

  test('a message sent while a tool runs stops it', async ({ page }) => {
    const chat = await openChat(page, url());
    await chat.send(ENDLESS);
    await expect(chat.calls('running')).toBeVisible();
    await chat.expectToGoOn(1);
    await expect(chat.calls('output-error')).toContainText('cancelled');
  });

  test('a call runs only once it is approved', async ({ page }) => {
    const chat = await openChat(page, url());
    await chat.send('note: one');
    await chat.click('Reject');
    await chat.expectAnswer(/an error \(The call was not approved/);
    await chat.send('note: two');
    await chat.click('Approve');
    await chat.expectAnswer('I was given: Saved note 1');
  });

  test('after a reload, open calls are cancelled and not run again', async ({ page }) => {
    const chat = await openChat(page, url());
    await chat.send(`${ENDLESS} and note: one`);
    await expect(chat.calls('awaiting_approval')).toBeVisible();
    await page.reload();
    await expect(chat.calls('output-error')).toHaveText([/cancelled/, /cancelled/]);
    expect(page.workers()).toEqual([]);
    await chat.expectToGoOn(1);
  });
}

test.describe('in dev, with StrictMode', () => {
  let server;
  test.beforeAll(async () => {
    test.setTimeout(SLOW);
    server = await serve('dev');
  });
  test.afterAll(() => server?.close());
  itAvoidsEveryTrap(() => server.url);

  const originals = new Map();
  function edit(file, from, to) {
    const path = join(app, file);
    const text = readFileSync(path, 'utf8');
    expect(text).toContain(from);
    if (!originals.has(path)) originals.set(path, text);
    writeFileSync(path, text.replace(from, to));
  }
  test.afterAll(() => originals.forEach((text, path) => writeFileSync(path, text)));

  test('hot reload of the page or of a tool ends the old workers, and runs the new code', async ({ page }) => {
    const chat = await openChat(page, server.url);
    await page.evaluate(() => (window.wasNotReloaded = true));
    async function expectWorkersToEnd(change) {
      const workers = page.workers();
      expect(workers).not.toEqual([]);
      change();
      await expect.poll(() => workers.filter((worker) => page.workers().includes(worker)).length).toBe(0);
    }

    await chat.send('below 100');
    await chat.expectAnswer('I was given: 25 primes');
    await expectWorkersToEnd(() => edit('app/chat.tsx', '>Send<', '>Ask<'));
    await expect(page.getByRole('button', { name: 'Ask' })).toBeVisible();
    await chat.send('below 10');
    await chat.expectAnswer('I was given: 4 primes');
    expect(await page.evaluate(() => window.wasNotReloaded)).toBe(true);

    await expectWorkersToEnd(() => edit('tools/definitions.ts', '} primes`', '} edited primes`'));
    await chat.send('below 20');
    await chat.expectAnswer('I was given: 8 edited primes');
  });
});

for (const [name, upgrade] of [['ai 6'], ['ai 7', 'ai@7 @ai-sdk/react@4 @ai-sdk/openai-compatible@3']]) {
  test.describe(`as a build, with ${name}`, () => {
    let server;
    test.beforeAll(async () => {
      test.setTimeout(SLOW);
      if (upgrade) run(`npm install --no-audit --no-fund ${upgrade}`, app);
      run('npm run build', app);
      server = await serve('start');
    });
    test.afterAll(() => server?.close());
    itAvoidsEveryTrap(() => server.url);
  });
}
