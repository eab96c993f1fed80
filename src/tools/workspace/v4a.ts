// The body of a V4A diff, as OpenAI's `apply_patch` sends it for one file.
import { countFileHeader, dedent, parseHunks, quote, type Hunk } from './hunks.js';
import { placeHunks } from './placement.js';
import { Search } from './search.js';

interface Line {
  text: string;
  /** Empty on the last line, which is itself empty in a file that ends with a newline. */
  ending: string;
}

/** Each line ends as it does in the diff. */
export function createText(diff: string): string {
  if (!diff.trim()) return '';
  const all = dedent(diff.replace(/\r?\n$/, '').split('\n'));
  const header = countFileHeader(diff);
  const start = all[header]?.trimStart().startsWith('@@') ? header + 1 : header;
  const lines = all.slice(start);
  const bad = lines.findIndex((line) => !line.startsWith('+'));
  if (bad >= 0) {
    throw new Error(
      `Every line of a new file must start with +, but line ${start + bad + 1} is "${quote([lines[bad]!])}".`,
    );
  }
  return lines.map((line) => line.slice(1)).join('\n');
}

/** Sends to the end of the file each hunk that only adds and names no place. */
function appendAdditions(hunks: Hunk[]): Hunk[] {
  const isLoose = ({ anchors, start, old }: Hunk): boolean => !anchors.length && start === undefined && !old.length;
  return [
    ...hunks.filter((hunk) => !isLoose(hunk)),
    ...hunks.filter(isLoose).map((hunk) => ({ ...hunk, atEnd: true })),
  ];
}

/** Throws unless every hunk fits. Lines that stay keep their own text and ending. */
export function updateText(text: string, diff: string, { appends = false } = {}): string {
  if (!diff.trim()) return text;
  const mark = text.startsWith('\ufeff') ? '\ufeff' : '';
  const parts = text.slice(mark.length).split(/(\r?\n)/);
  const file = parts.flatMap((part, index) => (index % 2 ? [] : [{ text: part, ending: parts[index + 1] ?? '' }]));
  const search = new Search(file.map((line) => line.text));
  const usualEnding = file.at(-2)?.ending ?? (diff.includes('\r\n') ? '\r\n' : '\n');
  const endingNear = (at: number): string => file[at]?.ending || usualEnding;
  const hunks = parseHunks(diff, (line) => search.has(line));

  const result: Line[] = [];
  let cursor = 0;
  const keepUntil = (end: number): void => {
    for (; cursor < end; cursor++) result.push({ text: file[cursor]!.text, ending: endingNear(cursor) });
  };
  for (const { hunk, at } of placeHunks(search, appends ? appendAdditions(hunks) : hunks)) {
    keepUntil(at);
    for (const line of hunk.lines) {
      if (line[0] === '+') result.push({ text: line.slice(1), ending: endingNear(Math.max(cursor - 1, 0)) });
      else if (line[0] === '-') cursor++;
      else keepUntil(cursor + 1);
    }
  }
  keepUntil(file.length);
  return mark + result.map((line, index) => (index < result.length - 1 ? line.text + line.ending : line.text)).join('');
}
