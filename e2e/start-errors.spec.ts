import { expect, test } from './fixtures.js';

const js = (body) => ({ contentType: 'text/javascript', body });

/** Serves these files under `/broken/`, and gives the error of a pool whose worker is `worker.js`. */
async function errorOf({ page, inPage }, files) {
  await page.context().route('**/broken/*', (route) => {
    const file = files[route.request().url().split('/').at(-1)];
    return file ? route.fulfill(file) : route.continue();
  });
  return inPage(async () => {
    const before = Worker;
    const { pool } = makePool({ worker: () => new Worker('/broken/worker.js', { type: 'module' }) });
    const { message } = await rejection(pool.tools());
    pool.dispose();
    return Worker === before ? message : 'The Worker constructor was not put back';
  });
}

for (const [fault, files, cause] of [
  ['is not found', {}, /broken\/worker\.js: the server gave HTTP 404$/],
  ['is HTML', { 'worker.js': { contentType: 'text/html', body: '<p>' } }, /MIME type is text\/html, not JavaScript$/],
  ['has a syntax error', { 'worker.js': js('const = 1') }, /SyntaxError: Unexpected token/],
  ['has a bare import', { 'worker.js': js('import "zod"') }, /Failed to resolve module specifier "zod"/],
  ['imports a missing file', { 'worker.js': js('import "./gone.js"') }, /imports \S+gone\.js, which gave HTTP 404$/],
  [
    'imports a missing name',
    { 'worker.js': js('import { gone } from "./other.js"'), 'other.js': js('') },
    /does not provide an export named 'gone'/,
  ],
  ['throws', { 'worker.js': js('\nthrow new Error("Broken")') }, /Broken \(\S+worker\.js:2\)$/],
]) {
  test(`a worker whose script ${fault} says so`, async ({ page, inPage }) => {
    const message = await errorOf({ page, inPage }, files);
    expect(message).toMatch(cause);
    expect(message).not.toMatch(/CSP|Security/);
  });
}

for (const [name, csp, files, cause] of [
  ['that blocks the worker is named', "worker-src 'none'", {}, /Content Security Policy blocks it/],
  ['is not blamed for a 404', "default-src 'self'", {}, /HTTP 404$/],
  [
    'that only hides the cause is not blamed',
    "default-src 'self'",
    { 'worker.js': js('const = 1') },
    /worker\.js: the browser did not say why$/,
  ],
]) {
  test(`a CSP ${name}`, async ({ page, inPage, server }) => {
    server.csp = csp;
    expect(await errorOf({ page, inPage }, files)).toMatch(cause);
  });
}
