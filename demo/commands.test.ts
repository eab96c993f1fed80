import { expect, test } from 'vitest';
import { callFor } from './commands.js';

const KINDS = {
  sql_query: [
    'select 1',
    'SELECT*FROM orders',
    'PRAGMA table_info(orders)',
    'explain query plan select 1',
    '-- a note\nSELECT 1',
    '/* a note */ SELECT 1',
    'WITH a AS (SELECT 1) SELECT replace(1, 2, 3) FROM a',
    'SELEC name FROM products',
    'selct name from products',
    'slect * from products',
  ],
  sql_write: [
    "INSERT INTO products (name) VALUES ('x'); COMMIT;",
    'update products set price = 1',
    'ALTER TABLE products ADD note',
    'CREATE UNIQUE INDEX a ON products (name)',
    'BEGIN; DELETE FROM orders; COMMIT',
    'BEGIN TRANSACTION;DELETE FROM orders',
    'WITH a AS (SELECT 1) DELETE FROM orders',
  ],
  shell: ['$ls', '$ echo "a;"; ls;'],
  run_javascript: ['js: let a = 1;'],
  help: ['Hi', 'Create a chart of sales', 'Update me on sales', 'Begin with the totals', 'Drop everything'],
};

for (const [kind, messages] of Object.entries(KINDS)) {
  test.each(messages)(`${kind}: %s`, (message) => expect(callFor(message)?.name ?? 'help').toBe(kind));
}

test.each([
  ['/cart/m', { pattern: 'cart', flags: 'm' }],
  ['/POST /cart/', { pattern: 'POST /cart' }],
  ['/a/q', { pattern: 'a', flags: 'q' }],
  ['/^$/ logs/server.log', { pattern: '^$', path: 'logs/server.log' }],
  ['py: 1 + 1', { code: '1 + 1' }],
  ['py:\nif x:\n  y', { code: 'if x:\n  y' }],
])('%s', (message, args) => expect(callFor(message).args).toEqual(args));
