export type DateOrder = 'day first' | 'month first';

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const TIME = /(?:, | |T)(\d\d?):(\d\d)(?::(\d\d))?(?:\s?([ap])m)?$/i;

const YEAR_FIRST = /^(?<year>\d{4})[./-](?<month>\d\d?)[./-](?<day>\d\d?)$/;
const DOTTED = /^(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?(?<year>\d{4})$/;
const DAY_AND_NAME = /^(?<day>\d\d?)[ -](?<month>[a-z]{3,9})[ -](?<year>\d{4})$/i;
const NAME_AND_DAY = /^(?<month>[a-z]{3,9}) (?<day>\d\d?),? (?<year>\d{4})$/i;
const PLAIN = [YEAR_FIRST, DOTTED, DAY_AND_NAME, NAME_AND_DAY];
const PATTERNS: Record<DateOrder, RegExp[]> = {
  'day first': [...PLAIN, /^(?<day>\d\d?)[/-](?<month>\d\d?)[/-](?<year>\d{4})$/],
  'month first': [...PLAIN, /^(?<month>\d\d?)[/-](?<day>\d\d?)[/-](?<year>\d{4})$/],
};

/** A date whose century cannot be known. */
export const SHORT_YEAR = /^\d\d?([./-])(?:\d\d?|[a-z]{3})\1\d\d(?: |$)/i;

const two = (part: number | string): string => String(part).padStart(2, '0');

function isoTime([, hour, minute, second = '00', half]: RegExpExecArray): string {
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : hour!;
  return ` ${two(hours)}:${minute}:${second}`;
}

/** Gives `2026-01-31` or `2026-01-31 14:05:00`, the form that SQLite sorts and its date functions read. */
export function readDate(text: string, order: DateOrder): string | undefined {
  const time = TIME.exec(text);
  const date = text.slice(0, time?.index);
  const parts = PATTERNS[order].find((pattern) => pattern.test(date))?.exec(date)?.groups;
  if (!parts) return;
  const [year, day] = [Number(parts.year), Number(parts.day)];
  const month = Number(parts.month) || MONTHS.findIndex((name) => name.startsWith(parts.month!.toLowerCase())) + 1;
  // A day or a month that does not exist rolls over into another month.
  if (new Date(Date.UTC(year, month - 1, day)).getUTCMonth() !== month - 1) return;
  return `${parts.year}-${two(month)}-${two(day)}${time ? isoTime(time) : ''}`;
}
