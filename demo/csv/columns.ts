// Gives a column of text its type. A cell alone can be read in two ways, so its column and its file decide.
import { readDate, SHORT_YEAR, type DateOrder } from './dates.js';
import { readNumber, type Amount, type DecimalMark } from './numbers.js';
import { quote } from './rows.js';

export type Value = string | number | null;

export interface TypedColumn {
  type: 'INTEGER' | 'REAL' | 'TEXT';
  values: Value[];
  /** What the user should know of how it was read. */
  notes: string[];
}

/** What stands for "no value" among numbers and dates. Among words it may be a word, such as Namibia's "NA". */
const MISSING = /^(?:|[-–—?]|#?n\/?a|nan|null|none|#[a-z/0]+[!?])$/i;

/** For each way that reads every cell, what it reads. */
type Readings<Way, Read> = Map<Way, (Read | null)[]>;

function readAll<Way, Read>(
  cells: string[],
  ways: Way[],
  read: (cell: string, way: Way) => Read | undefined,
): Readings<Way, Read> {
  const readings: Readings<Way, Read> = new Map();
  for (const way of ways) {
    const values: (Read | null)[] = [];
    for (const cell of cells) {
      const value = MISSING.test(cell) ? null : read(cell, way);
      if (value === undefined) break;
      values.push(value);
    }
    if (values.length === cells.length && values.some((value) => value !== null)) readings.set(way, values);
  }
  return readings;
}

/** The way that the file's clear columns agree on. */
function shownBy<Way>(columns: Readings<Way, unknown>[]): Way | undefined {
  const ways = new Set(columns.flatMap((readings) => (readings.size === 1 ? [...readings.keys()] : [])));
  return ways.size === 1 ? [...ways][0] : undefined;
}

function noteMissing(cells: string[]): string[] {
  const marker = cells.find((cell) => cell && MISSING.test(cell));
  return marker ? [`${quote(marker)} was read as no value.`] : [];
}

const asText = (cells: string[], ...notes: string[]): TypedColumn => ({
  type: 'TEXT',
  values: cells.map((cell) => cell || null),
  notes,
});

function asNumbers(cells: string[], readings: Readings<DecimalMark, Amount>, usual: Usual): TypedColumn {
  const other = readings.get(usual.mark === '.' ? ',' : '.');
  const amounts = readings.get(usual.mark) ?? other!;
  const units = [...new Set(amounts.map((amount) => amount?.unit))].filter(Boolean);
  if (units.length > 1) return asText(cells, `It mixes ${units.join(' and ')}, so it stays text.`);

  const values = amounts.map((amount) => amount && amount.value);
  const notes = noteMissing(cells);
  if (units[0]) notes.push(units[0] === '%' ? 'Percentages are fractions: 50% is 0.5.' : `Amounts are in ${units[0]}.`);
  const unclear = other?.findIndex((amount, index) => amount && amount.value !== values[index]) ?? -1;
  // A plain `1.234` that was read as it stands needs no remark.
  const isPlain = unclear < 0 || cells[unclear] === amounts[unclear]!.value.toFixed(3);
  if (!usual.isMarkShown && !isPlain) {
    const read = `${quote(cells[unclear]!)} was read as ${values[unclear]}.`;
    notes.push(
      `${read} If it means ${other![unclear]!.value}, save it with no thousands separator and a decimal point.`,
    );
  }
  return { type: amounts.some((amount) => amount?.hasFraction) ? 'REAL' : 'INTEGER', values, notes };
}

function asDates(cells: string[], readings: Readings<DateOrder, string>, usual: Usual): TypedColumn {
  const [first, second] = [...readings.values()];
  const unclear = second?.findIndex((date, index) => date !== first![index]) ?? -1;
  const values = unclear < 0 ? first : usual.order && readings.get(usual.order);
  if (values) return { type: 'TEXT', values, notes: noteMissing(cells) };
  const choice = `${quote(cells[unclear]!)} may be ${first![unclear]} or ${second![unclear]}`;
  return asText(cells, `${choice}, so the dates stay as written. To sort them, save them as year-month-day.`);
}

/** Says why a column that looks like numbers or dates is neither. */
function explainText(cells: string[], usual: Usual): string[] {
  const given = cells.filter((cell) => !MISSING.test(cell));
  if (given.length && given.every((cell) => SHORT_YEAR.test(cell))) {
    return [`${quote(given[0]!)} has no century, so the dates stay as written. Save them as year-month-day.`];
  }
  const isTyped = (cell: string): unknown =>
    readNumber(cell, usual.mark) ?? readDate(cell, 'day first') ?? readDate(cell, 'month first');
  if (given.slice(0, 100).filter(isTyped).length <= Math.min(given.length, 100) / 2) return [];
  const odd = given.find((cell) => !isTyped(cell));
  return [odd ? `${quote(odd)} is no number or date, so the column is text.` : 'It mixes formats, so it is text.'];
}

/** How the file writes what could be read in two ways. */
interface Usual {
  mark: DecimalMark;
  /** False if `mark` is only what goes with the delimiter. */
  isMarkShown: boolean;
  order?: DateOrder;
}

export function typeColumns(columns: string[][], delimiter: string): TypedColumn[] {
  const numbers = columns.map((cells) => readAll<DecimalMark, Amount>(cells, ['.', ','], readNumber));
  const dates = columns.map((cells) => readAll<DateOrder, string>(cells, ['day first', 'month first'], readDate));
  const mark = shownBy(numbers);
  // Spreadsheets write semicolons where the comma is the decimal mark.
  const usual: Usual = { mark: mark ?? (delimiter === ';' ? ',' : '.'), isMarkShown: !!mark, order: shownBy(dates) };

  return columns.map((cells, index) => {
    if (numbers[index]!.size) return asNumbers(cells, numbers[index]!, usual);
    if (dates[index]!.size) return asDates(cells, dates[index]!, usual);
    return asText(cells, ...explainText(cells, usual));
  });
}
