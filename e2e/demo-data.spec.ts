import { text } from 'node:stream/consumers';
import { test } from './demo-page.js';
import { expect } from './fixtures.js';

const SAVED =
  '\ufeffSales by city;;\r\n;;\r\ncity;day;amount\r\nKöln;31.01.2026;1.200,50\r\n;;\r\nOslo;01.02.2026;7,25\r\n';
const PLAIN = 'city,day,amount\nKöln,2026-01-31,1200.5\nOslo,2026-02-01,7.25\n';
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n';

const item = (page, name) => page.locator('.item').filter({ has: page.getByText(name, { exact: true }) });

async function answerTo(demo, message) {
  await demo.say(message);
  return (await demo.lastReply.locator('pre').textContent()).replace(/^call_\d+: /, '').trim();
}

async function approve(demo, sql) {
  await demo.type(sql);
  await demo.play('Approve');
}

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
  return [download.suggestedFilename(), await text(await download.createReadStream())];
}

test('a dropped file is one table for SQL, the shell, the regex and Python, and stays in the tab', async ({
  demo,
  page,
}) => {
  const requests = [];
  page.context().on('request', (request) => requests.push(request));
  const dataTransfer = await page.evaluateHandle((saved) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([saved], 'Sales 2026.csv'));
    return dropped;
  }, SAVED);
  await demo.log.dispatchEvent('drop', { dataTransfer });
  await expect(item(page, 'sales_2026').locator('.columns li')).toHaveText(['city text', 'day text', 'amount real']);
  await expect(item(page, 'sales_2026')).toContainText(/2 rows.*Row 1, "Sales by city", is no data/);

  const python = "py: import csv; sum(float(row['amount']) for row in csv.DictReader(open('sales_2026.csv')))";
  expect(await answerTo(demo, 'SELECT sum(amount) AS sum FROM sales_2026')).toBe('[{"sum":1207.75}]');
  expect(await answerTo(demo, python)).toBe('1207.75');
  expect(await answerTo(demo, '$ cat sales_2026.csv')).toContain(PLAIN.trim());
  expect(await answerTo(demo, '/köln/i')).toBe('Matching lines: 1 (1 in sales_2026.csv)\nKöln,2026-01-31,1200.5');

  await approve(demo, "INSERT INTO sales_2026 VALUES ('Rome', '2026-03-01', 2); COMMIT;");
  await expect(demo.chips.last()).toHaveText('sql_write ok');
  expect(await answerTo(demo, python)).toBe('1209.75');
  await demo.say("$ sed -i '/Oslo/d' sales_2026.csv");
  expect(await answerTo(demo, 'SELECT sum(amount) AS sum FROM sales_2026')).toBe('[{"sum":1202.5}]');

  const isOwnFile = (request) =>
    request.method() === 'GET' && /^blob:|\/demo\/(assets|pyodide)\/[\w.-]+$/.test(request.url());
  expect(requests.filter((request) => !isOwnFile(request)).map((request) => request.url())).toEqual([]);
});

test('a file that cannot be read is named with its cause, and the others are added', async ({ demo, page }) => {
  await demo.pick({
    'latin.csv': Buffer.from('name\nKöln', 'latin1'),
    'orders.csv': PLAIN,
    'long.csv': 'a,b\n1,2\n3,4\n5,6,7',
  });
  await expect(page.locator('#file-status p')).toHaveText([
    /^latin.csv was not added. It is not UTF-8/,
    'orders.csv is now the table orders_2 and the file orders_2.csv.',
    /^long.csv was not added. Row 4 has 3 cells/,
  ]);
  await expect(item(page, 'orders')).toContainText('5,000 rows');
  await page.getByRole('button', { name: 'Remove orders_2.csv' }).click();
  await expect(page.locator('.item')).toHaveCount(4);
  expect(await answerTo(demo, 'SELECT * FROM orders_2')).toContain('no such table');
});

test('a file and approved writes survive a kill, and a reload keeps neither', async ({ demo, page }) => {
  await demo.pick({ 'sales.csv': PLAIN });
  await approve(demo, 'UPDATE sales SET amount = 1; CREATE VIEW total AS SELECT sum(amount) AS sum FROM sales');
  await demo.type(ENDLESS);
  await demo.killQuery();
  expect(await answerTo(demo, 'SELECT * FROM total')).toMatch(/restarted.*\n\[\{"sum":2\}\]$/);

  await expect(page.locator('#data')).toContainText('a reload keeps nothing');
  await page.reload();
  await expect(page.locator('.item b')).toHaveText(['server.log', 'orders', 'customers', 'products']);
  expect(await page.evaluate(async () => [await indexedDB.databases(), localStorage.length])).toEqual([[], 0]);
});

test('a file that a tool makes is listed, and can be downloaded', async ({ demo, page }) => {
  await demo.say("py: open('<b>.csv', 'w').write('a,b\\n1,x\\n')");
  await expect(item(page, '<b>').locator('.columns li')).toHaveText(['a integer', 'b text']);
  expect((await downloaded(page, demo.log.getByRole('button', { name: 'Download <b>.csv' })))[1]).toBe('a,b\n1,x\n');

  await demo.say('$ mkdir out; echo hello > out/note.txt');
  const button = page.getByRole('button', { name: 'Download out/note.txt' });
  expect(await downloaded(page, button)).toEqual(['note.txt', 'hello\n']);
});

test('the regex counts what grep -c counts, also after an edit', async ({ demo }) => {
  for (const edit of ['true', "printf '\\n\\ncart' >> server.log", ': > server.log']) {
    await demo.say(`$ ${edit}`);
    for (const [pattern, flags] of [
      ['^$', ''],
      ['cart', 'gm'],
      ['.*', ''],
    ]) {
      const [byGrep] = /\d+/.exec(await answerTo(demo, `$ grep -c '${pattern}' server.log`));
      expect(await answerTo(demo, `/${pattern}/${flags} server.log`)).toMatch(
        new RegExp(`^Matching lines: ${byGrep}\\b`),
      );
    }
  }
});

test('a file of 30 MB is read whole, and one that is being read can be cancelled', async ({ demo, page }) => {
  test.slow();
  const rows = Array.from(
    { length: 600_000 },
    (_, id) => `${id};Customer number ${id % 977};31.01.2026;${id % 100},50;Köln\n`,
  );
  const buffer = Buffer.from(`id;name;day;amount;city\n${rows.join('')}`);
  expect(buffer.length).toBeGreaterThan(29e6);
  const pick = () => page.locator('#file').setInputFiles({ name: 'big.csv', mimeType: 'text/csv', buffer });

  await pick();
  await demo.press('Cancel');
  await expect(page.locator('#file-status')).toHaveText('Stopped reading big.csv.');
  await pick();
  await expect(item(page, 'big')).toContainText('600,000 rows', { timeout: 200_000 });
  // A line of its own, since the cancel may have taken a kill, which the result then mentions.
  expect((await answerTo(demo, 'SELECT sum(amount) AS sum FROM big')).split('\n')).toContain('[{"sum":30000000}]');
  expect(await answerTo(demo, '/,99\\.5,/')).toMatch(/^Matching lines: 6000 /);
  expect(await answerTo(demo, "py: sum(1 for line in open('big.csv'))")).toBe('600001');
  await expect(page.locator('.item')).toHaveCount(5);
});
