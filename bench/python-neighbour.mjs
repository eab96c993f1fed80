// `node bench/python-neighbour.mjs`, on Linux: how long a JavaScript loop in the sandbox runs on after its timeout in
// Chromium, alone and beside a standing Python. A page cannot see that, so this watches the browser's threads.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { openBrowser } from '../e2e/browsers.mjs';
import { buildPage } from '../e2e/build-pages.mjs';
import { writePythonFiles } from '../e2e/python-files.mjs';
import { startServer } from '../e2e/server.mjs';

const WATCH_MS = 4_000;

await buildPage('e2e/pages', '../../.build/pages');
writePythonFiles();
const server = await startServer();
const browser = await openBrowser('chromium', server);

function isWorkerRunning() {
  const threads = execFileSync('ps', ['-L', '-o', 'state=,comm=', '--sid', browser.pid], { encoding: 'utf8' });
  return /^R +DedicatedWorker/m.test(threads);
}

async function runsOnMs() {
  await browser.run('python', 'steps', [{ js: 'for (;;);', timeoutMs: 3_000 }]);
  const start = performance.now();
  let lastSeen = 0;
  for (let now = 0; now < WATCH_MS; now = performance.now() - start) {
    if (isWorkerRunning()) lastSeen = now;
    await sleep(20);
  }
  return Math.round(lastSeen);
}

try {
  await browser.run('python', 'open');
  const alone = [await runsOnMs(), await runsOnMs(), await runsOnMs()];
  await browser.run('python', 'warm');
  console.log({ alone, besidePython: [await runsOnMs(), await runsOnMs(), await runsOnMs()] });
} finally {
  await browser.close();
  await server.close();
}
