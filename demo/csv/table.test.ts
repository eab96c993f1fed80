import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readTable, writeTable } from './table.js';

const read = (text) => readTable(typeof text === 'string' ? new TextEncoder().encode(text) : text);
/** A column's type, values and notes. */
function column(cells, delimiter = ',') {
  const { columns, rows, notes } = read(
    ['key', 'x'].join(delimiter) + cells.map((cell) => `\nk${delimiter}"${cell}"`).join(''),
  );
  return [columns[1].type, rows.map((row) => row[1]), notes.join()];
}

describe('a file as spreadsheets save it gives the clean table', () => {
  const clean = {
    columns: [
      { name: 'city', type: 'TEXT' },
      { name: 'day', type: 'TEXT' },
      { name: 'n', type: 'INTEGER' },
      { name: 'price', type: 'REAL' },
    ],
    rows: [
      ['Köln, Süd', '2026-01-31', 1200, 1234.5],
      ['Oslo', '2026-02-01', -3, 0.25],
    ],
  };
  const body = 'city,day,n,price\n"Köln, Süd",2026-01-31,1200,1234.5\nOslo,2026-02-01,-3,0.25\n';

  test.each([
    ['clean', body],
    ['a byte order mark and CRLF', `\ufeff${body.replaceAll('\n', '\r\n')}`],
    ['mixed line ends', body.replace('\n', '\r').replace('\n', '\r\n')],
    ['semicolons and decimal commas', 'city;day;n;price\nKöln, Süd;31.01.2026;1.200;1.234,50\nOslo;1.2.2026;-3;0,25'],
    ['commas and decimal commas', 'city,day,n,price\n"Köln, Süd",31/01/2026,1.200,"1234,5"\nOslo,01/02/2026,-3,"0,25"'],
    [
      'tabs and spaces in numbers',
      'city\tday\tn\tprice\nKöln, Süd\t2026/1/31\t1\u202f200\t1 234,5 €\nOslo\t2026/2/1\t−3\t0,25 €',
    ],
    ['US formats', 'city,day,n,price\n"Köln, Süd",1/31/2026,"1,200","$1,234.50 "\nOslo,2/1/2026,(3),$.25'],
    ['month names', 'city,day,n,price\n"Köln, Süd",31-Jan-2026,1200,1234.5\nOslo,"February 1, 2026",-3,2.5E-1'],
    ['a sep line', 'sep=|\ncity|day|n|price\nKöln, Süd|2026-01-31|1200|1234.5\nOslo|2026-02-01|-3|0.25'],
    ['a padded title', `Sales,,,\nExported,2026-03-01,,\n,,,\n${body}`],
    ['a bare title with a comma', `Sales, by city\n\n${body}`],
    ['empty rows and columns', `\n${body.replace(/^(?=.)/gm, ',').replaceAll('\n', ',,\n,,,,,,\n\n')}`],
    ['a total and a remark', `${body}Total,,1197,1234.75\n\nAll prices are net\n`],
    ['spaces around cells', body.replaceAll(',2', ', 2').replace('day,', ' day ,')],
  ])('%s', (_name, text) => expect(read(text)).toMatchObject(clean));

  test('what is left out is said', () => {
    expect(read(`Sales\n${body}Total,,1,2\n`).notes).toEqual([
      'Row 1, "Sales", is no data, and was left out.',
      'Row 5, "Total 1 2", is no data, and was left out.',
    ]);
    expect(read(body).notes).toEqual([]);
  });
});

test.each([
  [['01234', '90210', '10115'], ',', 'TEXT', ['01234', '90210', '10115'], /"01234" is no number/],
  [['12345678901234567890'], ',', 'TEXT', ['12345678901234567890'], /^$/],
  [['+49 151 1234567', '+4915112345678'], ',', 'TEXT', ['+49 151 1234567', '+4915112345678'], /^$/],
  [['1.234', '5.678'], ',', 'REAL', [1.234, 5.678], /^$/],
  [['1.234', '5'], ';', 'INTEGER', [1234, 5], /"1.234" was read as 1234. If it means 1.234/],
  [['1,234', '5'], ',', 'INTEGER', [1234, 5], /"1,234" was read as 1234. If it means 1.234/],
  [['1.234', '0.5'], ';', 'REAL', [1.234, 0.5], /^$/],
  [['1,5', '2.5', '3.5'], ',', 'TEXT', ['1,5', '2.5', '3.5'], /"1,5" is no number/],
  [['10.00', ''], ',', 'REAL', [10, null], /^$/],
  [['7%', '12.5 %'], ',', 'REAL', [0.07, 0.125], /50% is 0.5/],
  [['$1', '€2'], ',', 'TEXT', ['$1', '€2'], /mixes \$ and €/],
  [['1', 'N/A', '#DIV/0!'], ',', 'INTEGER', [1, null, null], /"N\/A" was read as no value/],
  [['NO', 'NA'], ',', 'TEXT', ['NO', 'NA'], /^$/],
  [['1', '2', 'about 3'], ',', 'TEXT', ['1', '2', 'about 3'], /"about 3" is no number/],
  [['01/02/2026'], ',', 'TEXT', ['01/02/2026'], /may be 2026-02-01 or 2026-01-02/],
  [['31.01.26'], ',', 'TEXT', ['31.01.26'], /no century/],
  [['1/31/2026 12:05 AM', '2/1/2026 1:00:09 PM'], ',', 'TEXT', ['2026-01-31 00:05:00', '2026-02-01 13:00:09'], /^$/],
  [['31.01.2026', '30.01.2026', '30.02.2026'], ',', 'TEXT', ['31.01.2026', '30.01.2026', '30.02.2026'], /"30.02.2026"/],
  [['5 Marbles 2026'], ',', 'TEXT', ['5 Marbles 2026'], /^$/],
])('the column %j, between %j', (cells, delimiter, type, values, note) => {
  expect(column(cells, delimiter)).toEqual([type, values, expect.stringMatching(note)]);
});

test('a clear column settles an unclear one', () => {
  expect(read('a;b;c;d\n1.234;0.5;01/02/2026;01/31/2026')).toMatchObject({
    rows: [[1.234, 0.5, '2026-01-02', '2026-01-31']],
    notes: [],
  });
});

test.each([
  ['one column of decimal commas', 'price\n1,5\n2\n3,25', ['price'], [[1.5], [2], [3.25]]],
  ['blank and repeated names', ',Name,name\n0,a,b', ['column_1', 'Name', 'name_2'], [[0, 'a', 'b']]],
  [
    'a last column with no name',
    'a,b,\n1,2,x\n3,4,y',
    ['a', 'b', 'column_3'],
    [
      [1, 2, 'x'],
      [3, 4, 'y'],
    ],
  ],
  [
    'sparse rows',
    'a,b,c\nx,,\ny,,\nz',
    ['a', 'b', 'c'],
    [
      ['x', null, null],
      ['y', null, null],
      ['z', null, null],
    ],
  ],
  ['years as names', 'name,2025,2026\nx,1,2', ['name', '2025', '2026'], [['x', 1, 2]]],
  ['a header alone', 'a,b\n', ['a', 'b'], []],
])('%s', (_name, text, names, rows) => {
  const table = read(text);
  expect([table.columns.map(({ name }) => name), table.rows]).toEqual([names, rows]);
});

test.each([
  [' \n,,\n', /empty/],
  [Buffer.from('name\nKöln', 'latin1'), /not UTF-8/],
  [Buffer.from('\ufeffa\tb', 'utf16le'), /not UTF-8/],
  ['1,2\n3,4', /Row 1 has only numbers/],
  ['a,b\n1,2\n\n3,"4\n5,6', /Row 4 has a quotation mark/],
  ['a,b\n1,2\n3,4\nx, y,5', /Row 4 has 3 cells, and the header has 2/],
  ['name,price\ntea,1,5\nmug,2,5\npot,3,5', /Row 2 has 3 cells, and the header has 2/],
])('%j is refused with its cause', (text, message) => expect(() => read(text)).toThrow(message));

test('a table that is written reads back the same', () => {
  const text = fc.stringMatching(/^x[a-c,;|"\n\t ä]{0,8}x$/);
  const row = fc.tuple(
    text,
    fc.option(fc.maxSafeInteger()),
    fc.option(fc.double({ noNaN: true, min: 1e-9, max: 1e15 })),
  );
  const columns = ['TEXT', 'INTEGER', 'REAL'].map((type) => ({ name: `a ${type};`, type }));
  fc.assert(
    fc.property(fc.array(row), (some) => {
      const table = { columns, rows: [...some, ['x', 1, 2]] };
      expect(read(writeTable(table))).toEqual({ ...table, notes: [] });
    }),
    { seed: 1 },
  );
});
