// The body of a V4A diff, as OpenAI's `apply_patch` sends it for one file.
import { cut } from '../../shared/text.js';

interface Hunk {
  /** The text after each `@@`. */
  anchors: string[];
  /** Each starts with a space, `-` or `+`. */
  lines: string[];
  atEnd: boolean;
}

interface Line {
  text: string;
  /** Empty on the last line, which is itself empty in a file that ends with a newline. */
  ending: string;
}

/** From strict to loose. A stricter match anywhere beats a looser one nearby. */
const FUZZ: ((text: string) => string)[] = [(text) => text, (text) => text.trimEnd(), (text) => text.trim()];

export function splitDiff(diff: string): string[] {
  const lines = diff.split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

const quote = (lines: string[]): string => cut(lines.join('\n'), 1_000);

/** The lines of a unified diff's file header, which models add out of habit. */
function countFileHeader(diff: string): number {
  const header = /^(?:diff --git .*\r?\n(?:(?:index|new file) .*\r?\n)*)?--- .*\r?\n\+\+\+ .*\r?\n(?=@@)/.exec(diff);
  return header ? splitDiff(header[0]).length : 0;
}

export function createText(diff: string): string {
  const header = countFileHeader(diff);
  const start = header && header + 1;
  const lines = splitDiff(diff).slice(start);
  const bad = lines.findIndex((line) => !line.startsWith('+'));
  if (bad >= 0) {
    throw new Error(
      `Every line of a new file must start with +, but line ${start + bad + 1} is "${quote([lines[bad]!])}".`,
    );
  }
  return lines.map((line) => line.slice(1)).join('\n');
}

function parseHunks(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  const start = countFileHeader(diff);
  for (const [index, line] of splitDiff(diff).entries()) {
    if (index < start) continue;
    const isHeader = line.startsWith('@@');
    const last = hunks.at(-1);
    if (last?.atEnd && !line) continue;
    if (!last || last.atEnd || (isHeader && last.lines.length)) hunks.push({ anchors: [], lines: [], atEnd: false });
    const hunk = hunks.at(-1)!;
    if (isHeader) hunk.anchors.push(line.replace(/^@@ ?/, ''));
    else if (line.trimEnd() === '*** End of File') hunk.atEnd = true;
    else if (/^([ +-]|$)/.test(line)) hunk.lines.push(line || ' ');
    else throw new Error(`Line ${index + 1} of the diff must start with @@, a space, - or +: "${quote([line])}".`);
  }
  if (!hunks.length || hunks.some(({ lines }) => !lines.length)) throw new Error('The diff has a hunk with no lines.');
  return hunks;
}

/** A file's lines as each level of fuzz sees them. */
class Search {
  readonly #views: string[][];

  constructor(lines: Line[]) {
    this.#views = FUZZ.map((fuzz) => lines.map(({ text }) => fuzz(text)));
  }

  /** Where `wanted` first starts within `from` to `to`, at one level. */
  at(level: number, wanted: string[], from: number, to = Infinity): number | undefined {
    const view = this.#views[level]!;
    const fuzzed = wanted.map(FUZZ[level]!);
    const last = Math.min(to, view.length - wanted.length);
    for (let start = from; start <= last; start++) {
      if (fuzzed.every((text, offset) => view[start + offset] === text)) return start;
    }
  }

  find(wanted: string[], from: number, to?: number): number | undefined {
    for (const level of FUZZ.keys()) {
      const start = this.at(level, wanted, from, to);
      if (start !== undefined) return start;
    }
  }
}

/** Gives the line after the anchors. */
function followAnchors(search: Search, anchors: string[], cursor: number): number {
  for (const [index, anchor] of anchors.filter((text) => text.trim()).entries()) {
    let next: number | undefined;
    for (const level of [0, 2]) {
      // Several hunks in one function repeat its anchor, which by then lies behind.
      if (!index && search.at(level, [anchor], 0, cursor - 1) !== undefined) next ??= cursor;
      const found = next === undefined ? search.at(level, [anchor], cursor) : undefined;
      if (found !== undefined) next = found + 1;
    }
    // A lone anchor is only a hint, so the line numbers of a unified diff do no harm.
    if (next === undefined && anchors.length > 1)
      throw new Error(`The anchor "${quote([anchor])}" is not in the file.`);
    cursor = next ?? cursor;
  }
  return cursor;
}

function locate(search: Search, file: Line[], { anchors, lines, atEnd }: Hunk, from: number): number {
  const cursor = followAnchors(search, anchors, from);
  const wanted = lines.filter((line) => line[0] !== '+').map((line) => line.slice(1));
  const tail = file.length - wanted.length;
  const startsAtEnd = !atEnd ? [] : file.at(-1)!.text ? [tail] : [tail - 1, tail];
  for (const level of FUZZ.keys()) {
    const start = startsAtEnd.find((at) => at >= cursor && search.at(level, wanted, at, at) !== undefined);
    if (start !== undefined) return start;
  }
  const start = search.find(wanted, cursor);
  if (start !== undefined) return start;
  const where = cursor ? `after line ${cursor} (hunks go in file order, below their @@ line)` : 'in the file';
  throw new Error(`These lines are not ${where}. Read the file and try again.\n${quote(wanted)}`);
}

/** Throws unless every hunk fits. Lines that stay keep their own text and ending. */
export function updateText(text: string, diff: string): string {
  const mark = text.startsWith('\ufeff') ? '\ufeff' : '';
  const parts = text.slice(mark.length).split(/(\r?\n)/);
  const file = parts.flatMap((part, index) => (index % 2 ? [] : [{ text: part, ending: parts[index + 1] ?? '' }]));
  const search = new Search(file);
  const endingNear = (at: number): string => file[at]?.ending || file.at(-2)?.ending || '\n';

  const result: Line[] = [];
  let cursor = 0;
  const keepUntil = (end: number): void => {
    for (; cursor < end; cursor++) result.push({ text: file[cursor]!.text, ending: endingNear(cursor) });
  };
  for (const hunk of parseHunks(diff)) {
    keepUntil(locate(search, file, hunk, cursor));
    for (const line of hunk.lines) {
      if (line[0] === '+') result.push({ text: line.slice(1), ending: endingNear(Math.max(cursor - 1, 0)) });
      else if (line[0] === '-') cursor++;
      else keepUntil(cursor + 1);
    }
  }
  keepUntil(file.length);
  return mark + result.map((line, index) => (index < result.length - 1 ? line.text + line.ending : line.text)).join('');
}
