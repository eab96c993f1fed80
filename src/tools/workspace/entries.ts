import type { InMemoryFs } from 'just-bash/browser';
import type { Changes } from '../../shared/memory.js';
import { FileSystem } from './file-system.js';
import { MAX_BYTES, MAX_ENTRIES, OVER_LIMIT } from './limits.js';
import { isWithin, ROOT } from './paths.js';

/** Users store these: see "Stored format" in docs/workspace.md before changing one. */
export type Entry = { mode: number; mtime: number } & (
  { type: 'file'; content: Uint8Array } | { type: 'directory' } | { type: 'symlink'; target: string }
);

/** By absolute path. */
export type Entries = Map<string, Entry>;

const KEPT = [ROOT, '/tmp'];

export const isKept = (path: string): boolean => KEPT.some((folder) => isWithin(folder, path));

/** A file system to work on and throw away. It shares contents with `entries`, and never writes into one. */
export async function mount(entries: Entries): Promise<FileSystem> {
  const fs = new FileSystem({}, { maxTotalBytes: 2 * MAX_BYTES });
  for (const folder of KEPT) fs.mkdirSync(folder);
  for (const [path, entry] of entries) {
    const mtime = new Date(entry.mtime);
    if (entry.type === 'file') {
      fs.writeFileSync(path, entry.content, undefined, { mode: entry.mode, mtime });
    } else if (entry.type === 'symlink') {
      await fs.symlink(entry.target, path);
    } else {
      fs.mkdirSync(path, { recursive: true });
      await fs.chmod(path, entry.mode);
      await fs.utimes(path, mtime, mtime);
    }
  }
  fs.touched.clear();
  return fs;
}

async function readEntry(fs: InMemoryFs, path: string): Promise<Entry> {
  const { isFile, isDirectory, mode, mtime } = await fs.lstat(path);
  if (isFile) return { type: 'file', content: await fs.readFileBuffer(path), mode, mtime: mtime.getTime() };
  if (isDirectory) return { type: 'directory', mode, mtime: mtime.getTime() };
  return { type: 'symlink', target: await fs.readlink(path), mode, mtime: 0 };
}

/** Throws if the entries are past the limits, or could never be mounted again. */
export function checkEntries(entries: Entries): void {
  let bytes = 0;
  for (const [path, entry] of entries) {
    const folder = KEPT.includes(path) ? path : path.slice(0, path.lastIndexOf('/'));
    if (entries.get(folder)?.type !== 'directory') throw new Error(`${folder} must be a folder.`);
    if (entry.type === 'file') bytes += entry.content.length;
  }
  if (bytes > MAX_BYTES || entries.size > MAX_ENTRIES) {
    throw new Error(OVER_LIMIT);
  }
}

/** What a file system holds that can be kept. Only the paths for which `known` gives nothing are read. */
export async function entriesIn(fs: InMemoryFs, known?: (path: string) => Entry | undefined): Promise<Entries> {
  const entries: Entries = new Map();
  for (const path of fs.getAllPaths()) {
    const entry = known?.(path) ?? (isKept(path) && (await readEntry(fs, path)));
    if (entry) entries.set(path, entry);
  }
  checkEntries(entries);
  return entries;
}

const isSame = (entry: Entry, old: Record<string, unknown> = {}): boolean =>
  entry === old || Object.entries(entry).every(([field, value]) => old[field] === value);

/** What differs between `before` and a file system mounted from it. Throws past the limits. */
export async function changesIn(fs: FileSystem, before: Entries): Promise<Changes<Entry>> {
  const after = await entriesIn(fs, (path) => (fs.touched.has(path) ? undefined : before.get(path)));
  const changes: Changes<Entry> = [];
  for (const [path, entry] of after) if (!isSame(entry, before.get(path))) changes.push([path, entry]);
  for (const path of before.keys()) if (!after.has(path)) changes.push([path, undefined]);
  return changes;
}
