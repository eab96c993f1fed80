import type { Value } from '../csv/columns.js';
import { writeTable } from '../csv/table.js';

/** Whole numbers below a limit, the same on every run. */
function seeded(seed: number): (below: number) => number {
  return (below) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * below);
}

const COUNTRIES = ['Brazil', 'Canada', 'France', 'India', 'Japan', 'Kenya'];
const REQUESTS = ['GET /products', 'GET /cart', 'POST /cart', 'POST /checkout'];
const PRODUCTS: Value[][] = [
  ['Green tea', 'Tea', 6],
  ['Black tea', 'Tea', 5],
  ['Espresso beans', 'Coffee', 12],
  ['Filter roast', 'Coffee', 9],
  ['Kettle', 'Equipment', 35],
  ['Grinder', 'Equipment', 48],
  ['Mug', 'Tableware', 8],
  ['Teapot', 'Tableware', 22],
];

/** What a CSV file cannot say: the keys. The rows come from the files, as any table's do. */
export const SHOP_SCHEMA = `
  CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price INTEGER);
  CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT, country TEXT);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, product_id INTEGER, quantity INTEGER, day TEXT);`;

function numbered(names: string[], length: number, row: (id: number) => Value[]): string {
  return writeTable({
    columns: ['id', ...names].map((name) => ({ name, type: '' })),
    rows: Array.from({ length }, (_, index) => [index + 1, ...row(index + 1)]),
  });
}

function serverLog(): string {
  const random = seeded(2);
  return Array.from({ length: 500 }, (_, minute) => {
    const time = new Date(Date.UTC(2026, 5, 1, 8, minute, random(60))).toISOString();
    return `${time} ${REQUESTS[random(4)]} ${random(40) ? 200 : 500} ${5 + random(400)}ms\n`;
  }).join('');
}

/** The files of a made-up shop. */
export function shopFiles(): Record<string, string> {
  const random = seeded(1);
  const day = (): string => new Date(Date.UTC(2026, 0, 1 + random(365))).toISOString().slice(0, 10);
  return {
    'products.csv': numbered(['name', 'category', 'price'], PRODUCTS.length, (id) => PRODUCTS[id - 1]!),
    'customers.csv': numbered(['email', 'country'], 200, (id) => [`customer${id}@example.com`, COUNTRIES[random(6)]!]),
    'orders.csv': numbered(['customer_id', 'product_id', 'quantity', 'day'], 5_000, () => [
      1 + random(200),
      1 + random(PRODUCTS.length),
      1 + random(4),
      day(),
    ]),
    'server.log': serverLog(),
  };
}
