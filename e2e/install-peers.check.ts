// Installs the package beside each generation of its peers, and runs the scripts of `installed/` there, under Node.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { examplesIn } from '../scripts/markdown.mjs';
import { expect, test } from './fixtures.js';
import { makeApp, run, tarball } from './new-app.js';

let app;
test.beforeEach(() => {
  test.setTimeout(900_000);
  app = makeApp();
  cpSync('e2e/installed', app, { recursive: true });
});
test.afterEach(() => rmSync(app, { recursive: true, force: true }));

const install = (packages) => run(`npm install --no-audit --no-fund "${tarball()}" ${packages}`, app);
/** One of the checkout's own development tools, run in the application. */
const tool = (name, args) => run(`"${resolve('node_modules/.bin', name)}" ${args}`, app);

for (const [ai, mcp, packages] of [
  [6, 1, '@modelcontextprotocol/sdk@1 @openai/agents-core@0.19'],
  [7, 2, '@modelcontextprotocol/server@2 @modelcontextprotocol/client@2 @openai/agents-core'],
]) {
  test(`the bridges serve ai ${ai} and MCP ${mcp}, in types too`, () => {
    install(`zod ai@${ai} ${packages}`);
    expect(run(`node bridges.mjs ${ai} ${mcp}`, app)).toBe('ok');

    const from = mcp === 1 ? '@modelcontextprotocol/sdk/server/mcp.js' : '@modelcontextprotocol/server';
    writeFileSync(join(app, 'mcp-server.ts'), `export { McpServer } from '${from}';`);
    tool('tsc', '--noEmit --strict --skipLibCheck --module nodenext --target es2023 typed.ts');
  });
}

test('older peers do not block the install, and each is named when it is used', async ({ page, server }) => {
  const old = 'ai@5 @openai/agents-core@0.13 @modelcontextprotocol/sdk@1.22 modern-screenshot@4.4';
  // A prerelease is outside every range but `*`.
  const prerelease = 'just-bash@2.15.1-executor.0';
  install(`${old} ${prerelease} zod@4.1 zod-3@npm:zod@3.25 zod-early@npm:zod@3.23`);
  run('node older.mjs', app);
  expect(JSON.parse(readFileSync(join(app, 'errors.json'), 'utf8'))).toEqual({
    ai: expect.stringContaining('needs ai 6 or later'),
    agents: expect.stringContaining('needs @openai/agents 0.14.3 or later'),
    mcp: expect.stringContaining('needs @modelcontextprotocol/sdk 1.24 or later'),
    bash: expect.stringContaining('needs just-bash 3.6 or later'),
    zod: expect.stringMatching(/input of it .* from zod 4\.1, .*4\.2 or later/),
    'zod-3/v4': expect.stringMatching(/input of it .* from zod 4\.0, .*4\.2 or later/),
    'zod-3': expect.stringMatching(/input of it .* from zod 3, .*4\.2 or later/),
    'zod-early': expect.stringMatching(/input of it .* zod before 3\.24.*4\.2 or later/),
  });

  await page.route('**/app/**', (route) => route.fulfill({ path: join(app, route.request().url().split('/app/')[1]) }));
  const logged = page.waitForEvent('console');
  await page.goto(`${server.url}/app/older.html`);
  expect((await logged).text()).toContain('needs modern-screenshot 4.7 or later');
});

test('a server declares the README’s tools, and Vitest tests them', () => {
  install('zod vitest@4');
  for (const { name, code } of [...examplesIn('README.md'), ...examplesIn('docs/setup.md')]) {
    writeFileSync(join(app, name), code);
  }
  run('npx vite build --ssr server.ts', app);
  expect(JSON.parse(run('node dist/server.js', app))).toMatchObject([
    { function: { name: 'find_matches', parameters: { required: ['pattern', 'text'] } } },
  ]);
  run('npx vitest run --reporter json --outputFile report.json', app);
  expect(JSON.parse(readFileSync(join(app, 'report.json'), 'utf8'))).toMatchObject({ numPassedTests: 2 });
});
