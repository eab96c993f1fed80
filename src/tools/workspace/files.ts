import type { InMemoryFs } from 'just-bash/browser';
import { check, OBJECT, type Rule } from '../../shared/options.js';
import { Handover } from './handover.js';
import { isWithin, resolveInside, ROOT } from './paths.js';

/** By path in the workspace. Text is stored as UTF-8, and `null` removes a file or folder. */
export type Files = Record<string, string | Uint8Array | ArrayBuffer | Blob | null>;

const CONTENT: Rule = [
  'text, a Uint8Array, an ArrayBuffer, a Blob or null',
  (value) => typeof value === 'string' || [Uint8Array, ArrayBuffer, Blob].some((kind) => value instanceof kind),
];

const copyBytes = (bytes: Uint8Array | ArrayBuffer): Uint8Array =>
  new Uint8Array(bytes instanceof ArrayBuffer ? bytes.slice(0) : bytes);

/** A copy. Reading a Blob is a trip to the browser's own process, so nothing else is made into one. */
async function toBytes(content: NonNullable<Files[string]>): Promise<Uint8Array> {
  if (typeof content === 'string') return new TextEncoder().encode(content);
  if (content instanceof Blob) return new Uint8Array(await content.arrayBuffer());
  return copyBytes(content);
}

/** The same files, safe from later changes to the caller's object and buffers. */
export function copyFiles(files: Files): Files {
  const copy = (content: Files[string]): Files[string] =>
    content instanceof Uint8Array || content instanceof ArrayBuffer ? copyBytes(content) : content;
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [path, copy(content)]));
}

export async function writeFiles(fs: InMemoryFs, files: Files): Promise<void> {
  check('files', files, OBJECT);
  for (const [given, content] of Object.entries(files)) {
    const path = await resolveInside(fs, given);
    if (content === null) {
      await fs.rm(path, { recursive: true, force: true });
    } else {
      check(given, content, CONTENT);
      await fs.writeFile(path, await toBytes(content));
    }
  }
}

/** A copy of every file at or under `paths`, by its path in the workspace. */
export async function readFiles(fs: InMemoryFs, paths: string[]): Promise<Record<string, Uint8Array<ArrayBuffer>>> {
  check('paths', paths, [
    'a list of paths',
    (value) => Array.isArray(value) && value.every((path) => typeof path === 'string'),
  ]);
  const handover = new Handover();
  const found: [string, Uint8Array<ArrayBuffer>][] = [];
  for (const given of paths) {
    const top = await resolveInside(fs, given);
    if (!(await fs.exists(top))) throw new Error(`${given} does not exist.`);
    for (const path of (await fs.stat(top)).isFile ? [top] : fs.getAllPaths().filter((other) => isWithin(top, other))) {
      const isFile = (await fs.exists(path)) && (await fs.stat(path)).isFile;
      if (isFile) found.push([path.slice(ROOT.length + 1), handover.copy(await fs.readFileBuffer(path))]);
    }
  }
  return handover.seal(Object.fromEntries(found));
}
