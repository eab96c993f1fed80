// What the demo asks of a SQLite database.
import type { Database, SqlValue, Statement } from 'sql.js';
import type { Value } from '../csv/columns.js';
import { claimName, type Column, type Table } from '../csv/table.js';

export const MAX_ROWS = 50;

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

const select = (db: Database, sql: string, ...params: SqlValue[]): SqlValue[][] =>
  db.exec(sql, params)[0]?.values ?? [];

/** The current row, with nothing that JSON or CSV would change: a huge integer is text, and a blob is in hex. */
function rowOf(statement: Statement): Value[] {
  // sql.js's types lack the option.
  const get = statement.get as (params: null, options: object) => (SqlValue | bigint)[];
  return get.call(statement, null, { useBigInt: true }).map((value) => {
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (!(value instanceof Uint8Array)) return value;
    return `x'${Array.from(value, (byte) => byte.toString(16).padStart(2, '0')).join('')}'`;
  });
}

export function namesOf(db: Database, type: 'table' | 'view'): string[] {
  const sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = ? AND name NOT GLOB 'sqlite_*'";
  return select(db, `${sql} ORDER BY name`, type).map(String);
}

export function columnsOf(db: Database, table: string): Column[] {
  const columns = select(db, 'SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden <> 1', table);
  return columns.map(([name, type]) => ({ name: String(name), type: String(type) }));
}

export const countRows = (db: Database, table: string): number =>
  Number(select(db, `SELECT count(*) FROM ${quoted(table)}`)[0]);

export function dropTable(db: Database, table: string): void {
  // By its exact name, since SQLite would take `Sales` for `sales`.
  if (namesOf(db, 'table').includes(table)) db.run(`DROP TABLE ${quoted(table)}`);
}

export function getTable(db: Database, table: string): Table {
  const rows: Value[][] = [];
  for (const statement of db.iterateStatements(`SELECT * FROM ${quoted(table)}`)) {
    while (statement.step()) rows.push(rowOf(statement));
  }
  return { columns: columnsOf(db, table), rows };
}

/** A table whose columns stay the same keeps its keys, indexes and triggers. The triggers do not fire. */
export function putTable(db: Database, table: string, { columns, rows }: Table): void {
  const isSame =
    namesOf(db, 'table').includes(table) && JSON.stringify(columnsOf(db, table)) === JSON.stringify(columns);
  const made = `CREATE TABLE ${quoted(table)} (${columns.map(({ name, type }) => `${quoted(name)} ${type}`).join(', ')})`;
  const sql = 'SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL ORDER BY rowid';
  const [definition = made, ...extras] = isSame ? select(db, sql, table).map(String) : [];

  dropTable(db, table);
  db.run(definition);
  const insert = db.prepare(`INSERT INTO ${quoted(table)} VALUES (${columns.map(() => '?').join()})`);
  for (const row of rows) insert.run(row);
  insert.free();
  for (const extra of extras) db.run(extra);
}

/** The tables that some SQL may have changed: those that it names, or that a trigger does. */
export function tablesInReach(db: Database, sql: string): string[] {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  const words = new Set(wordsOf([sql, ...select(db, "SELECT sql FROM sqlite_master WHERE type = 'trigger'")].join()));
  return namesOf(db, 'table').filter((name) => wordsOf(name).every((word) => words.has(word)));
}

/** Runs SQL that may only read, and gives its first rows. */
export function query(db: Database, sql: string): (Record<string, Value> | string)[] {
  const rows: (Record<string, Value> | string)[] = [];
  // A transaction of our own, so that the SQL cannot leave one open.
  db.run('BEGIN');
  try {
    for (const statement of db.iterateStatements(sql)) {
      if (isTransactionControl(statement)) continue;
      // Before each statement, since the last one may have turned it off.
      db.run('PRAGMA query_only = ON');
      // A join can give two columns one name, and an object holds only one of them.
      const taken = new Set<string>();
      const names = statement.getColumnNames().map((name) => claimName(name, taken));
      while (rows.length <= MAX_ROWS && statement.step()) {
        const row = Object.fromEntries(rowOf(statement).map((value, at) => [names[at]!, value]));
        rows.push(rows.length < MAX_ROWS ? row : 'More rows were left out.');
      }
    }
  } finally {
    db.run('PRAGMA query_only = OFF; ROLLBACK');
  }
  return rows;
}

/** A call is one transaction, so its own BEGIN and COMMIT have nothing to add. */
function isTransactionControl(statement: Statement): boolean {
  const sql = statement.getNormalizedSQL();
  if (sql.startsWith('ROLLBACK')) throw new Error('A call is one transaction, so it cannot ROLLBACK. Nothing changed.');
  return /^(?:BEGIN|COMMIT|END)\b/.test(sql);
}

/** Runs SQL inside the caller's transaction, and counts the rows that it changed. */
export function change(db: Database, sql: string): number {
  const changes = (): number => Number(select(db, 'SELECT total_changes()')[0]);
  const before = changes();
  for (const statement of db.iterateStatements(sql)) {
    if (!isTransactionControl(statement)) while (statement.step());
  }
  return changes() - before;
}
