// `npm run bench`: prints the tables of docs/performance.md. Names after `--` pick measures, and print raw medians.
import { cpus } from 'node:os';
import { openBrowser } from '../e2e/browsers.mjs';
import { buildPage } from '../e2e/build-pages.mjs';
import { writePythonFiles } from '../e2e/python-files.mjs';
import { startServer } from '../e2e/server.mjs';
import { report } from './report.mjs';

const MEASURES = {
  firstResult: ['firstResult'],
  oneCall: ['oneCall'],
  burst: ['burst'],
  afterTimeout: ['afterTimeout'],
  cpuBound: ['cpuBound'],
  waiting: ['waiting'],
  hugeOutput: ['hugeOutput'],
  bigArguments: ['bigArguments'],
  checkpoint: ['checkpoint'],
  scaling: ['scaling', 'add'],
  sharedScaling: ['scaling', 'add_shared'],
  afterKill: ['afterKill'],
  pageFiles: ['manyFiles', 'page'],
  databaseFiles: ['manyFiles', 'database'],
  bigFile: ['bigFile'],
  code: ['code'],
  python: ['python'],
};
const picked = process.argv.slice(2);
const unknown = picked.find((name) => !Object.hasOwn(MEASURES, name));
if (unknown) throw new Error(`There is no measure ${unknown}. They are: ${Object.keys(MEASURES).join(', ')}`);

await buildPage('bench', '../.build/bench');
writePythonFiles();
const server = await startServer();
const browser = await openBrowser('chromium', server, 'bench');
const medians = {};
try {
  for (const name of picked.length ? picked : Object.keys(MEASURES)) {
    console.error(`Measuring ${name}`);
    medians[name] = await browser.run('measures', ...MEASURES[name]);
  }
} finally {
  await browser.close();
  await server.close();
}
console.log(`\nChromium ${/Chrome\/(\d+)/.exec(browser.userAgent)[1]}, ${cpus().length} cores of ${cpus()[0].model}\n`);
console.log(picked.length ? medians : report(medians));
