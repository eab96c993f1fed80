// `node bench/python-neighbour.mjs`, on Linux: how long a JavaScript loop in the sandbox runs on after its timeout in
// Chromium, alone and beside a standing Python. A page cannot see that, so this watches the loop's thread.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openBrowser } from '../e2e/browsers.mjs';
import { buildPage } from '../e2e/build-pages.mjs';
import { writePythonFiles } from '../e2e/python-files.mjs';
import { startServer } from '../e2e/server.mjs';

const TIMEOUT_MS = 10_000;

await buildPage('e2e/pages', '../../.build/pages');
writePythonFiles();
const server = await startServer();
const browser = await openBrowser('chromium', server);

function busyWorkerThread() {
  const threads = execFileSync('ps', ['-L', '-o', 'state=,tid=,comm=', '--sid', browser.pid], { encoding: 'utf8' });
  const busy = [...threads.matchAll(/^R +(\d+) +DedicatedWorker/gm)];
  if (busy.length !== 1) throw new Error(`Expected one busy worker, and found ${busy.length}`);
  return busy[0][1];
}

async function runsOnMs() {
  const timedOut = browser.run('python', 'steps', [{ js: 'for (;;);', timeoutMs: TIMEOUT_MS }]);
  await sleep(0.7 * TIMEOUT_MS);
  const thread = busyWorkerThread();
  await timedOut;
  const start = performance.now();
  while (existsSync(`/proc/${thread}`)) await sleep(10);
  return Math.round(performance.now() - start);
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
