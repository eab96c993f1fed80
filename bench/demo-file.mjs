// The demo with a 30 MB CSV file: how long each step takes, and the longest that the page stands still during it.
import { writeFileSync } from 'node:fs';
import { chromium } from '@playwright/test';
import { build } from 'vite';
import { startServer } from '../e2e/server.mjs';
import { findChromium, QUIET_FLAGS } from '../scripts/find-chromium.mjs';

const FILE = '.build/big.csv';
const row = (id) => `${id};Customer number ${id % 977};31.01.2026;${id % 100},50;Köln\n`;

await build({ logLevel: 'error' });
writeFileSync(FILE, `id;name;day;amount;city\n${Array.from({ length: 600_000 }, (_, id) => row(id)).join('')}`);
const server = await startServer();
const browser = await chromium.launch({ executablePath: findChromium(), args: QUIET_FLAGS });
const page = await browser.newPage();
page.setDefaultTimeout(120_000);
await page.goto(`${server.url}/demo/`);
await page.locator('.item').first().waitFor();
await page.addScriptTag({ path: 'node_modules/papaparse/papaparse.min.js' });
await page.evaluate(() => {
  let last = performance.now();
  setInterval(() => {
    window.stall = Math.max(window.stall ?? 0, performance.now() - last);
    last = performance.now();
  }, 4);
});

async function say(message, button) {
  await page.getByLabel('Message').fill(message);
  await page.keyboard.press('Enter');
  if (button) await page.getByRole('button', { name: button, exact: true }).click();
  await page.locator('#log[aria-busy=false]').waitFor();
  const outcome = await page.locator('.chip').last().textContent();
  if (!outcome.endsWith(' ok')) throw new Error(`${message}: ${outcome}`);
}

const STEPS = {
  async 'Add the file'() {
    await page.locator('#file').setInputFiles(FILE);
    await page.getByText('600,000 rows').waitFor();
  },
  'Group it in SQL': () => say('SELECT name, sum(amount) FROM big GROUP BY 1'),
  'Change one row': () => say('UPDATE big SET amount = 0 WHERE id = 1', 'Approve'),
  'Search it': () => say('/,99\\.5,/'),
  'Count its lines in the shell': () => say('$ wc -l big.csv'),
  'Count them in a new Python': () => say("py: sum(1 for line in open('big.csv'))"),
  'For comparison, Papa Parse on the page': () =>
    page.evaluate(async () => void window.Papa.parse(await (await fetch('/big.csv')).text())),
};

const figures = {};
for (const [name, step] of Object.entries(STEPS)) {
  await page.evaluate(() => (window.stall = 0));
  const start = performance.now();
  await step();
  const seconds = Number(((performance.now() - start) / 1_000).toFixed(1));
  const stall = await page.evaluate(() => new Promise((resolve) => setTimeout(() => resolve(window.stall), 20)));
  figures[name] = { seconds, 'longest stall, ms': Math.round(stall) };
}
console.table(figures);
await browser.close();
await server.close();
