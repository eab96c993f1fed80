// From a file's bytes to its header and its rows of text, without what a spreadsheet puts around them.
import Papa from 'papaparse';
import { readNumber } from './numbers.js';

/** In order of preference: the comma is last, since it also turns up inside the cells of the other kinds. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_ROWS = 200;
const TOTAL = /^(?:grand )?(?:totals?|sum):?$/i;

export interface Row {
  /** As a spreadsheet counts. */
  number: number;
  cells: string[];
}

export interface Sheet {
  delimiter: string;
  header: string[];
  rows: Row[];
  notes: string[];
}

export const quote = (text: string): string => `"${text.length > 40 ? `${text.slice(0, 40)}…` : text}"`;

const filled = ({ cells }: Row): string[] => cells.filter(Boolean);

const isNumber = (cell: string): boolean => !!(readNumber(cell, '.') ?? readNumber(cell, ','));

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('It is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".');
  }
}

/** The most common of some counts, the larger in a tie, and how often it occurs. */
function mode(counts: number[]): [count: number, times: number] {
  const times = new Map<number, number>();
  for (const count of counts) times.set(count, (times.get(count) ?? 0) + 1);
  return [...times].toSorted((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [0, 0];
}

/** The one that splits the most rows alike. Papa's own guess is misled by a title row and by decimal commas. */
function findDelimiter(text: string): string {
  const sample = (delimiter: string): string[][] =>
    Papa.parse<string[]>(text, { delimiter, preview: SAMPLE_ROWS, skipEmptyLines: true }).data;
  const [, ...belowFirst] = sample(';');
  const isOneColumn = belowFirst.every((cells) => cells.length === 1 && readNumber(cells[0]!, ','));
  if (isOneColumn && sample(',')[0]?.length === 1 && belowFirst.some(([cell]) => cell!.includes(','))) return ';';

  const scores = DELIMITERS.map((delimiter) => {
    const [width, times] = mode(sample(delimiter).map((cells) => cells.length));
    return width > 1 ? times : 0;
  });
  return DELIMITERS[scores.indexOf(Math.max(1, ...scores))] ?? ',';
}

function split(text: string, delimiter: string): Row[] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n' });
  if (errors[0]) throw new Error(`Row ${errors[0].row! + 1} has a quotation mark that is not closed, or not doubled.`);
  return data
    .map((cells, index) => ({ number: index + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean));
}

/** The header is the first row that is about as wide as most, or that has words right above numbers. Above it is a title. */
function findHeader(rows: Row[]): number {
  const wide = rows.slice(0, SAMPLE_ROWS).filter((row) => filled(row).length > 1);
  const reach = ({ cells }: Row): number => cells.findLastIndex(Boolean) + 1;
  const [usual] = mode(wide.map(reach));
  const isWideEnough = (row: Row): boolean => reach(row) >= usual || filled(row).length > Math.max(2, usual / 2);
  const isAboveNumbers = (row: Row, next?: Row): boolean =>
    next?.number === row.number + 1 && next.cells.some(isNumber) && !/\d/.test(row.cells.join(''));
  const header = wide.find((row, at) => isWideEnough(row) || isAboveNumbers(row, wide[at + 1]));
  return header ? rows.indexOf(header) : 0;
}

/** How many rows at the end are no data: a total, or remarks of one cell that an empty row sets off. */
function countFooter(rows: Row[], width: number): number {
  let end = rows.findLastIndex((row) => filled(row).length > 1) + 1;
  const isSetOff = end > 0 && end < rows.length && rows[end]!.number > rows[end - 1]!.number + 1;
  if (!isSetOff || width < 2) end = rows.length;
  if (end > 1 && TOTAL.test(filled(rows[end - 1]!)[0]!)) end--;
  return rows.length - end;
}

export function readSheet(bytes: Uint8Array): Sheet {
  const whole = decode(bytes).replace(/\r\n?/g, '\n');
  // Excel's own way to name the delimiter, on a line that it does not show.
  const [hint = '', hinted] = /^sep=(.)\n/.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const delimiter = hinted ?? findDelimiter(text);
  const all = split(text, delimiter);
  if (!all.length) throw new Error('It is empty.');

  const headerAt = findHeader(all);
  const { cells: header, number: headerNumber } = all[headerAt]!;
  if (header.every((cell) => !cell || isNumber(cell))) {
    throw new Error(`Row ${headerNumber} has only numbers. Put a row of column names above it.`);
  }
  const rows = all.slice(headerAt + 1);
  const leftOut = [...all.slice(0, headerAt), ...rows.splice(rows.length - countFooter(rows, header.length))];

  const long = rows.find(({ cells }) => cells.findLastIndex(Boolean) >= header.length);
  if (long) {
    const counts = `Row ${long.number} has ${long.cells.length} cells, and the header has ${header.length}.`;
    throw new Error(`${counts} A cell with ${JSON.stringify(delimiter)} in it needs quotation marks.`);
  }
  const notes = leftOut.map(
    (row) => `Row ${row.number}, ${quote(filled(row).join(' '))}, is no data, and was left out.`,
  );
  return { delimiter, header, rows, notes };
}
