// What a run did to /workspace: checked, since the code can forge it, and made into a result's files and images.
import type { Changes } from '../../shared/memory.js';
import { FORGED } from '../sandbox/relay.js';
import type { Entry } from '../workspace/entries.js';
import { MAX_BYTES, MAX_ENTRIES, OVER_LIMIT } from '../workspace/limits.js';
import { ROOT } from '../workspace/paths.js';

const MAX_FILES = 100;
// Providers refuse a whole request for one image that is too large, or is not what it claims to be.
const MAX_IMAGES = 10;
const MAX_IMAGE_BYTES = 3_750_000;
const MAX_PATH_CHARS = 4_096;

const SIGNATURES: [type: string, start: RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^47494638(37|39)61/],
  ['image/webp', /^52494646.{8}57454250/],
];

const isPath = (text: unknown): text is string =>
  typeof text === 'string' && text.length <= MAX_PATH_CHARS && !text.includes('\0');
const isInside = (path: string): boolean => path.startsWith(`${ROOT}/`) && !/\/\.{0,2}(?:\/|$)/.test(path);
/** A view of part of a buffer would take all of it along. */
const isBytes = (value: unknown): value is Uint8Array<ArrayBuffer> =>
  value instanceof Uint8Array && value.buffer instanceof ArrayBuffer && value.length === value.buffer.byteLength;

function readEntry(given: unknown): Entry {
  const { type, mode, mtime, content, target } = Object(given);
  if (!Number.isInteger(mode) || typeof mtime !== 'number') throw new Error(FORGED);
  const common = { mode: mode & 0o777, mtime: new Date(mtime).getTime() || 0 };
  if (type === 'directory') return { type, ...common };
  if (type === 'file' && isBytes(content)) return { type, content, ...common };
  if (type === 'symlink' && isPath(target)) return { type, target, ...common, mtime: 0 };
  throw new Error(FORGED);
}

export function readChanges(given: unknown): Changes<Entry> {
  if (!Array.isArray(given) || given.length > 2 * MAX_ENTRIES) throw new Error(OVER_LIMIT);
  const changes = Array.from(given, (change): Changes<Entry>[number] => {
    const { 0: path, 1: entry } = Object(change);
    if (!isPath(path) || !isInside(path)) throw new Error(`A path is too long, or is outside ${ROOT}.`);
    return [path, entry === undefined ? undefined : readEntry(entry)];
  });
  const bytes = changes.reduce((sum, [, entry]) => sum + (entry?.type === 'file' ? entry.content.length : 0), 0);
  if (bytes > MAX_BYTES) throw new Error(OVER_LIMIT);
  return changes;
}

function imageTypeOf(bytes: Uint8Array): string {
  const start = Array.from(bytes.subarray(0, 12), (byte) => byte.toString(16).padStart(2, '0')).join('');
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0] ?? '';
}

export interface Attachments {
  files: File[];
  images: Blob[];
  /** What the model is told of those that were left out. */
  notes: string[];
}

export function attachmentsOf(changes: Changes<Entry>, figures: unknown): Attachments {
  const written = changes.flatMap(([path, entry]) =>
    entry?.type === 'file'
      ? { name: path.slice(ROOT.length + 1), bytes: entry.content as Uint8Array<ArrayBuffer> }
      : [],
  );
  const files = written
    .slice(0, MAX_FILES)
    .map(({ name, bytes }) => new File([bytes], name, { type: imageTypeOf(bytes) }));
  const drawn = Array.isArray(figures) ? figures.filter(isBytes) : [];
  const pictures = [...drawn, ...written.map(({ bytes }) => bytes)].filter(imageTypeOf);
  const shown = pictures.filter(({ length }) => length <= MAX_IMAGE_BYTES).slice(0, MAX_IMAGES);

  const notes = [];
  if (written.length > files.length) notes.push(`[${written.length - files.length} more files were written.]`);
  if (pictures.length > shown.length) {
    notes.push(`[Pictures not shown, for being too large or too many: ${pictures.length - shown.length}.]`);
  }
  return { files, images: shown.map((bytes) => new Blob([bytes], { type: imageTypeOf(bytes) })), notes };
}
