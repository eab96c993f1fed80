type Row = (string | number)[];

/** Whole numbers below a limit, the same on every run. */
function seeded(seed: number): (below: number) => number {
  return (below) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * below);
}

const COUNTRIES = ['Brazil', 'Canada', 'France', 'India', 'Japan', 'Kenya'];
const PRODUCTS: Row[] = [
  ['Green tea', 'Tea', 6],
  ['Black tea', 'Tea', 5],
  ['Espresso beans', 'Coffee', 12],
  ['Filter roast', 'Coffee', 9],
  ['Kettle', 'Equipment', 35],
  ['Grinder', 'Equipment', 48],
  ['Mug', 'Tableware', 8],
  ['Teapot', 'Tableware', 22],
];

/** A made-up shop: each table's definition, and its rows. */
export function shopTables(): Record<string, Row[]> {
  const random = seeded(1);
  const numbered = (length: number, row: (id: number) => Row): Row[] =>
    Array.from({ length }, (_, index) => [index + 1, ...row(index + 1)]);
  const day = (): string => new Date(Date.UTC(2026, 0, 1 + random(365))).toISOString().slice(0, 10);
  return {
    'products(id, name, category, price)': numbered(PRODUCTS.length, (id) => PRODUCTS[id - 1]!),
    'customers(id, email, country)': numbered(200, (id) => [`customer${id}@example.com`, COUNTRIES[random(6)]!]),
    'orders(id, customer_id, product_id, quantity, day)': numbered(5_000, () => [
      1 + random(200),
      1 + random(PRODUCTS.length),
      1 + random(4),
      day(),
    ]),
  };
}

const REQUESTS = ['GET /products', 'GET /cart', 'POST /cart', 'POST /checkout'];
const random = seeded(2);

/** The shop's made-up server log. */
export const serverLog = Array.from({ length: 500 }, (_, minute) => {
  const time = new Date(Date.UTC(2026, 5, 1, 8, minute, random(60))).toISOString();
  return `${time} ${REQUESTS[random(4)]} ${random(40) ? 200 : 500} ${5 + random(400)}ms\n`;
}).join('');
