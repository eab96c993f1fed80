import Papa from 'papaparse';
import { typeColumns, type Value } from './columns.js';
import { readSheet } from './rows.js';

export interface Column {
  name: string;
  type: string;
}

export interface Table {
  columns: Column[];
  rows: Value[][];
}

/** A name that is not yet in `taken`, to which it is added. Like SQLite, it ignores case. */
export function claimName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${wanted}_${number}`;
  taken.add(name.toLowerCase());
  return name;
}

/** Reads a CSV file as spreadsheets save it. `notes` say what was left out or had to be judged. */
export function readTable(bytes: Uint8Array): Table & { notes: string[] } {
  const { delimiter, header, rows, notes } = readSheet(bytes);
  const used = [...header.keys()].filter((at) => header[at] || rows.some(({ cells }) => cells[at]));
  const typed = typeColumns(
    used.map((at) => rows.map(({ cells }) => cells[at] ?? '')),
    delimiter,
  );
  const taken = new Set<string>();
  const names = used.map((at, index) => claimName(header[at]!.replace(/\s+/g, ' ') || `column_${index + 1}`, taken));
  return {
    columns: typed.map(({ type }, index) => ({ name: names[index]!, type })),
    rows: rows.map((_row, at) => typed.map(({ values }) => values[at]!)),
    notes: [...notes, ...typed.flatMap((column, index) => column.notes.map((note) => `${names[index]}: ${note}`))],
  };
}

/** Plain CSV, which reads back as the same table: commas, decimal points, and the header on the first line. */
export function writeTable({ columns, rows }: Table): string {
  // Without its point, a column of whole amounts would come back as integers, which SQLite divides differently.
  const write = (value: Value, at: number): Value =>
    Number.isSafeInteger(value) && columns[at]!.type === 'REAL' ? `${value}.0` : value;
  const lines = [columns.map(({ name }) => name), ...rows.map((row) => row.map(write))];
  return `${Papa.unparse(lines, { newline: '\n', quotes: (value) => /[;|\t]/.test(value) })}\n`;
}
