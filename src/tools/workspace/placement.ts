// Decides where in a file each hunk goes, and refuses to guess. Lines are counted from 0.
import { quote, type Hunk } from './hunks.js';
import type { Finder, Search } from './search.js';

const MAX_NAMED = 5;

const inOrder = (starts: number[]): number[] => [...new Set(starts)].sort((a, b) => a - b);

/** The matches, from `cursor` on, that an anchor at any of `heads` may mean. Each is `length` lines long. */
function under(search: Search, heads: number[], find: Finder, length: number, cursor: number): number[] {
  // A match that starts right below the anchor is the one. Others may take in the anchor's line, or lie in its block.
  const inside = heads.flatMap((head) => {
    const starts = find(head - length + 1, Math.max(search.blockEnd(head), head + 2));
    return starts.includes(head + 1) && head + 1 >= cursor ? head + 1 : starts;
  });
  if (inside.length) return inOrder(inside).filter((start) => start >= cursor);
  // A line with no block, such as a heading, means the next match. One whose block has no match singles out none.
  const opener = heads.find((head) => search.blockEnd(head) > head + 1);
  const next = heads.flatMap((head) => find(Math.max(head + 1, cursor), Infinity, 1));
  return inOrder([...next, ...(opener === undefined ? [] : find(Math.max(opener + 1, cursor)))]);
}

/** The lines that the last anchor may mean. None if there is no anchor, or a lone one that the hunk can do without. */
function followAnchors(search: Search, { anchors, old, start, atEnd }: Hunk): number[] {
  const isHint = anchors.length === 1 && (old.length > 0 || start !== undefined || atEnd);
  let heads: number[] = [];
  for (const anchor of anchors) {
    const find = search.anchorFinder(anchor);
    heads = heads.length ? under(search, heads, find, 0, 0) : find(0);
    if (!heads.length && !isHint) throw new Error(`The anchor "${quote([anchor])}" is not in the file.`);
  }
  return heads;
}

function notFound({ anchors, old, lines }: Hunk, cursor: number): Error {
  const below = anchors.length ? ` below "${quote(anchors.slice(-1))}"` : '';
  const where = cursor ? `after line ${cursor} (hunks go in file order, below their @@ line)` : `in the file${below}`;
  const problem = old.length ? 'These lines are not' : 'The place for these lines is not';
  return new Error(`${problem} ${where}. Read the file and try again.\n${quote(old.length ? old : lines)}`);
}

function inDoubt({ lines }: Hunk, starts: number[]): Error {
  const named = starts.slice(0, MAX_NAMED).map((start) => start + 1);
  return new Error(
    `This hunk fits more than one place: lines ${named.join(', ')}${starts.length > MAX_NAMED ? ' and more' : ''}. ` +
      `Give more unchanged lines around it, or after @@ a line above it that occurs once.\n${quote(lines)}`,
  );
}

/** Where a hunk that only adds may go. */
function placesToAdd(search: Search, hunk: Hunk, cursor: number): number[] {
  const heads = followAnchors(search, hunk);
  const end = search.lines.length - (search.lines.at(-1) ? 0 : 1);
  if (hunk.atEnd) return [Math.max(end, cursor)];
  if (hunk.start !== undefined && !hunk.spansLines) {
    if (heads.length && hunk.start <= heads[0]!) throw inDoubt(hunk, [hunk.start, heads[0]! + 1]);
    return hunk.start >= cursor && hunk.start <= end ? [hunk.start] : [];
  }
  // Such numbers leave open whether the new lines go before or after the lines that they count.
  if (hunk.spansLines && !heads.length && end > 0) throw inDoubt(hunk, [hunk.start!, hunk.start! + 1]);
  if (!heads.length) return [cursor];
  // Several hunks in one function repeat its anchor, which by then lies behind.
  const open = heads.filter((head) => search.blockEnd(head) >= cursor);
  return inOrder(open.map((head) => Math.max(head + 1, cursor)));
}

/** Where a hunk that keeps or removes lines may go. */
function placesToChange(search: Search, hunk: Hunk, cursor: number): number[] {
  const { old, start, atEnd } = hunk;
  const heads = followAnchors(search, hunk);
  const find = search.finder(old);
  if (atEnd) {
    const tail = search.lines.length - old.length;
    const last = find(Math.max(search.lines.at(-1) ? tail : tail - 1, cursor));
    if (last.length) return last.slice(0, 1);
  }
  // Models miscount, so a line number counts only if the lines are there.
  const [numbered] = start === undefined ? [] : find(start, start + 1);
  if (numbered !== undefined) {
    if (numbered < cursor) throw notFound(hunk, cursor);
    const isExact = old.every((text, offset) => search.lines[numbered + offset] === text);
    const isInBlock = heads.some((head) => head < numbered && numbered < search.blockEnd(head));
    if (heads.length ? isInBlock : isExact) return [numbered];
  }
  const starts = heads.length ? under(search, heads, find, old.length, cursor) : find(cursor);
  if (numbered === undefined || !starts.length) return starts;
  if (starts.includes(numbered)) return [numbered];
  throw inDoubt(hunk, inOrder([numbered, ...starts]));
}

/** Gives each hunk's first line. Throws unless the hunks, in their order, fit the file in exactly one way. */
export function placeHunks(search: Search, hunks: Hunk[]): { hunk: Hunk; at: number }[] {
  let cursor = 0;
  const placed = hunks.map((hunk) => {
    const starts = (hunk.old.length ? placesToChange : placesToAdd)(search, hunk, cursor);
    const [at] = starts;
    if (at === undefined) throw notFound(hunk, cursor);
    const mayFloat = !hunk.old.length && at === cursor;
    cursor = at + hunk.old.length;
    return { hunk, at, starts, mayFloat };
  });
  // Each took its first place. Another is a rival only if it too leaves room for the hunks that follow.
  let limit = Infinity;
  for (const { hunk, at, starts, mayFloat } of [...placed].reverse()) {
    const fitting = starts.filter((start) => start + hunk.old.length <= limit);
    if (fitting.length > 1) throw inDoubt(hunk, fitting);
    // An addition that went wherever the hunk before it ended says nothing of where that one belongs.
    if (!mayFloat) limit = at;
  }
  return placed;
}
