// Finds a diff's lines in a file. Lines are counted from 0.

/** Models write plain punctuation for a file's typographic kind, and the other way round. */
const plain = (text: string): string =>
  text
    .trim()
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/\p{Zs}/gu, ' ');

/** From strict to loose. */
const FUZZ: ((text: string) => string)[] = [(text) => text, (text) => text.trimEnd(), (text) => text.trim(), plain];

const WORD = /[\p{L}\p{N}_$]/u;

/** `def b` is part of `def b(x):`, and not of `def bar():`. */
function hasWords(line: string, part: string): boolean {
  const splitsWord = (at: number): boolean => WORD.test(line[at - 1] ?? '') && WORD.test(line[at] ?? '');
  for (let at = line.indexOf(part); at >= 0; at = line.indexOf(part, at + 1)) {
    if (!splitsWord(at) && !splitsWord(at + part.length)) return true;
  }
  return false;
}

/** How many of the sorted `places` are before `line`. */
function countBefore(places: number[], line: number): number {
  let [low, high] = [0, places.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (places[middle]! < line) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Gives where something starts, from `from` and before `to`, in file order, and stops at `most`. */
export type Finder = (from: number, to?: number, most?: number) => number[];

/** A finder over the `places` of something's line number `offset`, where `fits` checks its other lines. */
function among(places: number[], offset = 0, fits = (_start: number) => true): Finder {
  return (from, to = Infinity, most = Infinity) => {
    const starts: number[] = [];
    const end = countBefore(places, to + offset);
    for (let index = countBefore(places, from + offset); index < end && starts.length < most; index++) {
      if (fits(places[index]! - offset)) starts.push(places[index]! - offset);
    }
    return starts;
  };
}

/** A file as one level of fuzz sees it. */
class View {
  readonly lines: string[];
  readonly #fuzz: (text: string) => string;
  readonly #places = new Map<string, number[]>();

  constructor(lines: string[], fuzz: (text: string) => string) {
    this.#fuzz = fuzz;
    this.lines = lines.map(fuzz);
    for (const text of this.lines) this.#places.set(text, []);
    for (const [at, text] of this.lines.entries()) this.#places.get(text)!.push(at);
  }

  finder(wanted: string[]): Finder {
    const fuzzed = wanted.map(this.#fuzz);
    const places = fuzzed.map((text) => this.#places.get(text) ?? []);
    // Going by the rarest line, a hunk costs its own length and not the file's.
    const rarest = places.reduce((best, { length }, offset) => (length < places[best]!.length ? offset : best), 0);
    return among(places[rarest]!, rarest, (start) =>
      fuzzed.every((text, offset) => this.lines[start + offset] === text),
    );
  }
}

export class Search {
  readonly lines: string[];
  readonly #views: View[];

  constructor(lines: string[]) {
    this.lines = lines;
    this.#views = FUZZ.map((fuzz) => new View(lines, fuzz));
  }

  has(line: string): boolean {
    return this.#views.at(-1)!.finder([line])(0, Infinity, 1).length > 0;
  }

  /** Within the range that it is asked for, a stricter match hides every looser one. */
  finder(wanted: string[]): Finder {
    const finders = this.#views.map((view) => view.finder(wanted));
    return (...range) => finders.reduce<number[]>((starts, find) => (starts.length ? starts : find(...range)), []);
  }

  /** Finds the lines that are the anchor, or if none is, those that have it as a part. */
  anchorFinder(anchor: string): Finder {
    if (this.has(anchor)) return this.finder([anchor]);
    // A number or `...` would be part of some line by chance.
    if (!/\p{L}/u.test(anchor)) return among([]);
    const part = plain(anchor);
    const { lines } = this.#views.at(-1)!;
    return among([...lines.keys()].filter((at) => hasWords(lines[at]!, part)));
  }

  /** The line after the block that is indented under line `head`. Brackets level with it carry the block on. */
  blockEnd(head: number): number {
    const depth = this.lines[head]!.search(/\S/);
    let end = head + 1;
    for (let at = end; at < this.lines.length; at++) {
      const indent = this.lines[at]!.search(/\S/);
      if (indent < 0) continue;
      if (indent < depth || (indent === depth && !/[{})\]]/.test(this.lines[at]![indent]!))) break;
      end = at + 1;
    }
    return end;
  }
}
