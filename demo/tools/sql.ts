import type { Database, ParamsObject } from 'sql.js';
import wasmUrl from 'sql.js/dist/sql-wasm-browser.wasm?url';
import { defineLane, defineTool } from 'toolpool/worker';
import { z } from 'zod';
import { shopTables } from './sample-data.js';

const MAX_ROWS = 50;
const TABLES =
  'The tables are products(id, name, category, price), customers(id, email, country) ' +
  'and orders(id, customer_id, product_id, quantity, day).';

async function openShop(): Promise<Database> {
  const { default: initSqlJs } = await import('sql.js');
  const database = new (await initSqlJs({ locateFile: () => wasmUrl })).Database();
  database.run('BEGIN');
  for (const [table, rows] of Object.entries(shopTables())) {
    database.run(`CREATE TABLE ${table.replace('(id', '(id INTEGER PRIMARY KEY')}`);
    const insert = database.prepare(`INSERT INTO ${table} VALUES (${rows[0]!.map(() => '?')})`);
    for (const row of rows) insert.run(row);
    insert.free();
  }
  return database.run('COMMIT');
}

/** Both tools are on this lane, so they share a worker and its database. */
const lane = defineLane({ name: 'database', setup: openShop });
const onDatabase = { input: z.object({ sql: z.string() }), lane, timeoutMs: 2_000 };

export const sqlQuery = defineTool({
  ...onDatabase,
  description: `Reads a shop's SQLite database, up to ${MAX_ROWS} rows. ${TABLES}`,
  readOnly: true,
  run({ sql }, { state: database }) {
    const rows: (ParamsObject | string)[] = [];
    for (const statement of database.iterateStatements(sql)) {
      // Before each statement, since the last one may have turned it off.
      database.run('PRAGMA query_only = ON');
      while (rows.length <= MAX_ROWS && statement.step()) {
        rows.push(rows.length < MAX_ROWS ? statement.getAsObject() : 'More rows were left out.');
      }
    }
    return rows;
  },
});

export const sqlWrite = defineTool({
  ...onDatabase,
  description: "Changes the shop's SQLite database, wholly or not at all. The user is asked first.",
  needsApproval: true,
  run({ sql }, { state: database }) {
    const changes = (): number => Number(database.exec('SELECT total_changes()')[0]!.values[0]![0]);
    const before = changes();
    database.run('PRAGMA query_only = OFF; SAVEPOINT call');
    try {
      database.run(sql);
    } catch (error) {
      database.run('ROLLBACK TO call');
      throw error;
    } finally {
      database.run('RELEASE call');
    }
    return `Rows changed: ${changes() - before}`;
  },
});
