import { mkdirSync, writeFileSync } from 'node:fs';
import { examplesIn } from '../scripts/markdown.mjs';
import { buildPage } from './build-pages.mjs';
import { expect, test } from './fixtures.js';
import { scenarios } from './pages/modules/lanes.js';

for (const [name, { expected }] of Object.entries(scenarios)) {
  test(name, async ({ inPage }) => {
    expect(await inPage(async (which) => (await load('lanes')).runScenario(which), name)).toEqual(expected);
  });
}

test.describe('the manual’s SQLite database in OPFS', () => {
  const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n';
  /** One step of SQLite's that takes hours, so its progress handler is never called. */
  const STUCK = "SELECT instr(printf('%.*c', 20000000, 'a'), printf('%.*c', 10000000, 'a') || 'b')";
  const NOTES = [{ text: 'from the file' }, { text: 'committed' }];

  test.beforeAll(async () => {
    mkdirSync('.build/stateful', { recursive: true });
    for (const { name, code } of examplesIn('docs/stateful.md')) writeFileSync(`.build/stateful/${name}`, code);
    await buildPage('e2e/pages/database', '../../../.build/database');
  });

  test.beforeEach(async ({ page, server }) => {
    await page.goto(`${server.url}/database/`);
    await page.evaluate(async () => {
      if (crossOriginIsolated) throw new Error('The example must work without cross-origin isolation');
      window.file = await makeFile('my nötes #1.db', "CREATE TABLE notes AS SELECT 'from the file' AS text");
      await openFile(file);
      rows(await query("INSERT INTO notes VALUES ('committed')"));
    });
  });

  test('a stuck query is killed, and the very next one finds every committed row', async ({ page }) => {
    const observed = await page.evaluate(async (stuck) => {
      const killed = await query(stuck, { timeoutMs: 500 });
      const [next, later] = await Promise.all([query('SELECT * FROM notes'), query('SELECT 1')]);
      const { reason } = await seen({ type: 'worker_ended' });
      return [killed.status, rows(next), next.reset, later.reset, reason];
    }, STUCK);
    expect(observed).toEqual(['timeout', NOTES, true, undefined, 'killed']);
  });

  test('a file can be opened straight after a kill', async ({ page }) => {
    const observed = await page.evaluate(async (stuck) => {
      await query(stuck, { timeoutMs: 500 });
      await seen({ type: 'worker_ended', reason: 'killed' });
      await openFile(file);
      return rows(await query('SELECT * FROM notes'));
    }, STUCK);
    expect(observed).toEqual(NOTES);
  });

  test('a kill rolls back a transaction that has already written to the file', async ({ page }) => {
    const observed = await page.evaluate(async (stuck) => {
      const count = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000)';
      rows(await query(`CREATE TABLE big AS ${count} SELECT 'old' AS age, zeroblob(1000) FROM n`));
      // A small cache makes SQLite write changed pages before the commit.
      rows(await query("PRAGMA cache_size = 5; BEGIN; UPDATE big SET age = 'new'"));
      await query(stuck, { timeoutMs: 500 });
      const ages = await query('SELECT age, count(*) AS count FROM big GROUP BY age');
      return [rows(ages), rows(await query('PRAGMA integrity_check'))];
    }, STUCK);
    expect(observed).toEqual([[{ age: 'old', count: 2000 }], [{ integrity_check: 'ok' }]]);
  });

  test('a setup that is refused the files just before they come free deletes nothing', async ({ page }) => {
    const observed = await page.evaluate(async () => {
      await pool.reset('database');
      const unlucky = makeUnluckyPool(file);
      const { message } = await rejection(unlucky.warm('database'));
      unlucky.dispose();
      return [message, rows(await query('SELECT * FROM notes'))];
    });
    expect(observed).toEqual([expect.stringContaining('another open Access Handle'), NOTES]);
  });

  test('a timeout and a cancel stop a query at its checkpoint, and keep a TEMP table', async ({ page }) => {
    const observed = await page.evaluate(async (endless) => {
      rows(await query('CREATE TEMP TABLE scratch AS SELECT 7 AS kept'));
      const cancelGraceMs = 30_000;
      const timedOut = await query(endless, { timeoutMs: 300, cancelGraceMs });
      const cancelled = query(endless, { cancelGraceMs });
      pool.cancel((await seen({ type: 'started', batch: events.at(-1).batch })).key);
      const next = await query('SELECT * FROM scratch');
      const trouble = events.filter(({ type }) => ['worker_ended', 'worker_error', 'background_error'].includes(type));
      return [timedOut.status, (await cancelled).status, rows(next), next.reset, trouble];
    }, ENDLESS);
    expect(observed).toEqual(['timeout', 'cancelled', [{ kept: 7 }], undefined, []]);
  });

  test('other files take its place, a bad one is refused, and it comes back with its rows', async ({ page }) => {
    const observed = await page.evaluate(async () => {
      const numbers = [];
      // More than the six that SQLite has room for at first.
      for (let number = 0; number < 7; number++) {
        await openFile(await makeFile(`${number}.db`, `CREATE TABLE one AS SELECT ${number} AS number`));
        numbers.push(rows(await query('UPDATE one SET number = number + 1 RETURNING number'))[0].number);
      }
      const { message } = await rejection(openFile(new File(['a,b\n1,2'], 'table.csv')));
      await openFile(file);
      return [numbers, message, rows(await query('SELECT * FROM notes'))];
    });
    expect(observed).toEqual([[1, 2, 3, 4, 5, 6, 7], expect.stringMatching(/SQLite3? d(ata)?b/), NOTES]);
  });
});
