import initSqlJs from 'sql.js';
import { beforeEach, expect, test } from 'vitest';
import { SHOP_SCHEMA, shopFiles } from '../tools/sample-data.js';
import { Tables } from './tables.js';

const sqlite = await initSqlJs();
let files, backup, tables;

const outside = {
  readFiles: async () => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
  async writeFiles(changes) {
    for (const [path, blob] of Object.entries(changes)) {
      if (blob) files[path] = await blob.text();
      else delete files[path];
    }
  },
  keep: async (kept) => (backup = kept),
};
const query = (sql) => tables.query(sql, outside);
const write = (sql, given = outside) => tables.write(sql, given);
const restart = async () => (tables = await Tables.open(sqlite, SHOP_SCHEMA, backup));
const products = async () => (await query('SELECT count(*) AS n FROM products'))[0].n;
const INSERT = "INSERT INTO products (name) VALUES ('Spoon')";

beforeEach(() => {
  [files, backup] = [shopFiles(), undefined];
  return restart();
});

test.each([
  ['SELECT * FROM orders JOIN products ON products.id = product_id WHERE orders.id=10', [{ id: 10, id_2: 2 }]],
  ["SELECT count(*) AS n FROM orders WHERE customer_id='61'", [{ n: 25 }]],
  ["SELECT 9007199254740993 AS big, x'00ff' AS blob", [{ big: '9007199254740993', blob: "x'00ff'" }]],
  ['PRAGMA table_info(customers)', [{ name: 'id', pk: 1 }, { name: 'email' }, { type: 'TEXT' }]],
  ['EXPLAIN QUERY PLAN SELECT * FROM orders', [{ detail: 'SCAN orders' }]],
  ['BEGIN; SELECT 1 AS one', [{ one: 1 }]],
  ['SELECT id FROM orders', [...Array.from({ length: 50 }, (_, at) => ({ id: at + 1 })), 'More rows were left out.']],
])('%s', async (sql, rows) => expect(await query(sql)).toMatchObject(rows));

test.each([
  [INSERT, /readonly/],
  [`PRAGMA query_only = OFF; ${INSERT}`, /readonly/],
  [`COMMIT; ${INSERT}`, /readonly/],
  ['INSERT OR ROLLBACK INTO products (id) VALUES (1)', /readonly/],
  ['SELECT * FROM nothing_here', /no such table/],
])('a query cannot write, and leaves the database usable: %s', async (sql, message) => {
  await expect(query(sql)).rejects.toThrow(message);
  expect([await products(), await write(INSERT), await products()]).toEqual([8, 1, 9]);
});

test.each([
  INSERT,
  `${INSERT}; COMMIT;`,
  `BEGIN; ${INSERT}`,
  `begin transaction; ${INSERT} RETURNING id; /* done */ end`,
])('a write is saved in the table, its file and the backup: %s', async (sql) => {
  expect(await write(sql)).toBe(1);
  expect(files['products.csv']).toMatch(/\n9,Spoon,,\n$/);
  await restart();
  expect(await products()).toBe(9);
});

const failing = (step) => ({ ...outside, [step]: () => Promise.reject(new Error('No room')) });

test.each([
  [`${INSERT}; COMMIT; DELETE FROM nothing_here`, /no such table/],
  [`${INSERT}; ROLLBACK; ${INSERT}`, /cannot ROLLBACK/],
  [`${INSERT}; INSERT OR ROLLBACK INTO products (id) VALUES (1)`, /UNIQUE/],
  [INSERT, /No room/, failing('writeFiles')],
])('a write that fails changes nothing: %s', async (sql, message, given) => {
  await expect(write(sql, given)).rejects.toThrow(message);
  expect([await products(), files]).toEqual([8, shopFiles()]);
});

test('a write that is stopped between its file and its backup leaves the two alike', async () => {
  await products();
  await expect(write(INSERT, failing('keep'))).rejects.toThrow('No room');
  expect([await products(), files['products.csv']]).toEqual([9, expect.stringContaining('Spoon')]);
});

test('files follow tables that are made, renamed, dropped or changed by a trigger', async () => {
  await write(
    'CREATE TABLE "a ""log""" (what); CREATE TABLE seen (n); ALTER TABLE orders RENAME TO sold; DROP TABLE customers',
  );
  await write('CREATE TRIGGER note AFTER INSERT ON products BEGIN INSERT INTO seen VALUES (new.id); END');
  await write(INSERT);
  expect(Object.keys(files).toSorted()).toEqual(['a "log".csv', 'products.csv', 'seen.csv', 'server.log', 'sold.csv']);
  expect(files['seen.csv']).toBe('n\n9\n');

  files['products.csv'] += '20,Fork,Tableware,1\n';
  await write(INSERT);
  expect(files['seen.csv']).toBe('n\n9\n21\n');
});

test('tables follow files that are made, changed, broken or removed', async () => {
  await products();
  files['out/new.csv'] = 'a\n1\n';
  files['products.csv'] = 'name;price\nTea;1,5\n';
  files['orders.csv'] += '1,1,1,1,2026-01-01\n';
  delete files['customers.csv'];
  expect(await query('SELECT * FROM products, "out/new"')).toEqual([{ name: 'Tea', price: 1.5, a: 1 }]);
  await expect(query('SELECT * FROM customers')).rejects.toThrow(/^no such table: customers$/);
  await expect(query('SELECT * FROM orders')).rejects.toThrow(
    /orders.csv is no table. UNIQUE constraint failed: orders.id/,
  );
  await expect(write('CREATE TABLE orders (a)')).rejects.toThrow('orders.csv exists already');
  expect((await tables.list(outside)).map(({ name, table, notes }) => [name, table?.rows, notes.length])).toEqual([
    ['products.csv', 1, 0],
    ['orders.csv', undefined, 1],
    ['server.log', undefined, 0],
    ['out/new.csv', 1, 0],
  ]);
});

test('a write leaves alone the file of a table that it does not name', async () => {
  files['a.csv'] = 'A title\nx;y\n1,5;2\n';
  await write(INSERT);
  expect(files['a.csv']).toBe('A title\nx;y\n1,5;2\n');
});

test.each([
  ['Orders.CSV', 'orders_2'],
  ['2026 Umsätze (1).csv', 'data_2026_umsätze_1'],
  ['../..csv', 'data'],
])('the file %s is added as %s', async (fileName, name) => {
  expect(await tables.add(new File(['a;b\n1;2,0'], fileName), outside)).toBe(name);
  expect([files[`${name}.csv`], await query(`SELECT a / b AS half FROM ${name}`)]).toEqual([
    'a,b\n1,2.0\n',
    [{ half: 0.5 }],
  ]);
});
