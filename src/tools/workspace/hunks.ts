// Reads the body of a V4A diff into hunks.
import { cut } from '../../shared/text.js';

export interface Hunk {
  /** The text after each `@@` that has any. */
  anchors: string[];
  /** Where a unified diff's line numbers put it, counted from 0. */
  start?: number;
  /** The numbers count lines of the file that the hunk should show. */
  spansLines?: boolean;
  /** Each starts with a space, `-` or `+`. */
  lines: string[];
  /** The text of the lines that the file must already have. */
  old: string[];
  atEnd: boolean;
}

const END_OF_FILE = '*** End of File';
const NUMBERS = /^-(\d+)(?:,(\d+))?(?: +\+\d+(?:,\d+)?)? *(?:@@|$)/;

export const quote = (lines: string[]): string => cut(lines.join('\n'), 1_000);

function splitDiff(diff: string): string[] {
  const lines = diff.split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** Undoes the indentation of a patch that starts with a marker and is indented as a whole. */
export function dedent(lines: string[]): string[] {
  const indent = /^[ \t]+(?=@@|\*\*\* )/.exec(lines.find((line) => line.trim()) ?? '')?.[0];
  if (!indent || lines.some((line) => line.trim() && !line.startsWith(indent))) return lines;
  const shifted = lines.map((line) => line.slice(indent.length));
  // Lines of context that happen to look like markers are followed by no change.
  return shifted.some((line) => /^([+-]|\*\*\* )/.test(line)) ? shifted : lines;
}

/** The lines of a unified diff's file header, which models add out of habit. */
export function countFileHeader(diff: string): number {
  const header =
    /^(?:diff --git .*\r?\n(?:(?:index|new file|deleted file) .*\r?\n)*)?--- .*\r?\n\+\+\+ .*\r?\n(?=@@)/.exec(diff);
  return header ? splitDiff(header[0]).length : 0;
}

function readHeader(hunk: Hunk, line: string): void {
  const text = line.trimStart().replace(/^@@ ?/, '');
  const [numbers = '', first, count] = NUMBERS.exec(text) ?? [];
  if (numbers) {
    hunk.spansLines = count !== '0' && first !== '0';
    // An empty range is numbered by the line before it.
    hunk.start = Number(first) - (hunk.spansLines ? 1 : 0);
  }
  const anchor = numbers ? text.slice(numbers.length).replace(/^ /, '') : text.replace(/(^| )@@ *$/, '');
  if (anchor.trim()) hunk.anchors.push(anchor);
}

/** `isInFile` tells an indented marker from a line of context that reads like one. */
export function parseHunks(diff: string, isInFile: (line: string) => boolean): Hunk[] {
  const hunks: Hunk[] = [];
  const start = countFileHeader(diff);
  for (const [index, line] of dedent(splitDiff(diff)).entries()) {
    const last = hunks.at(-1);
    if (index < start || (last?.atEnd && !line)) continue;
    const trimmed = line.trim();
    const isMarker = (trimmed.startsWith('@@') || trimmed === END_OF_FILE) && !(line[0] === ' ' && isInFile(line));
    const isHeader = isMarker && trimmed !== END_OF_FILE;
    // Blank lines before the first header belong to no hunk.
    if (isHeader && hunks.length === 1 && !last!.lines.some(Boolean)) last!.lines = [];
    if (!last || last.atEnd || (isHeader && last.lines.length))
      hunks.push({ anchors: [], lines: [], old: [], atEnd: false });
    const hunk = hunks.at(-1)!;
    if (isHeader) readHeader(hunk, line);
    else if (isMarker) hunk.atEnd = true;
    else if (/^([ +-]|$)/.test(line)) hunk.lines.push(line);
    else throw new Error(`Line ${index + 1} of the diff must start with @@, a space, - or +: "${quote([line])}".`);
  }
  for (const hunk of hunks) {
    // An empty line is context that lost its space, except after a hunk, where it only sets the next one apart.
    while (!hunk.atEnd && hunk.lines.at(-1) === '') hunk.lines.pop();
    if (!hunk.lines.length) throw new Error('The diff has a hunk with no lines.');
    hunk.old = hunk.lines.filter((line) => line[0] !== '+').map((line) => line.slice(1));
  }
  return hunks;
}
