import {
  InMemoryFs,
  type BufferEncoding,
  type CpOptions,
  type FileContent,
  type MkdirOptions,
  type RmOptions,
} from 'just-bash/browser';
import type { Changes } from '../../shared/memory.js';
import { isWithin, realPath, ROOT } from './paths.js';

/** Users store these: see "Stored format" in docs/workspace.md before changing one. */
export type Entry = { mode: number; mtime: number } & (
  { type: 'file'; content: Uint8Array } | { type: 'directory' } | { type: 'symlink'; target: string }
);

/** By absolute path. */
export type Entries = Map<string, Entry>;

const MAX_BYTES = 64 * 2 ** 20;
const MAX_ENTRIES = 10_000;
const KEPT = [ROOT, '/tmp'];

export const isKept = (path: string): boolean => KEPT.some((folder) => isWithin(folder, path));

type WriteOptions = BufferEncoding | { encoding?: BufferEncoding };

/** The library's writes do not follow links: they replace the link, or make an entry that no read can reach. */
class FileSystem extends InMemoryFs {
  override async writeFile(path: string, content: FileContent, options?: WriteOptions): Promise<void> {
    const real = await realPath(this, path);
    const old = (await this.exists(real)) ? await this.stat(real) : undefined;
    if (old?.isDirectory) throw new Error(`${path} is a folder.`);
    this.writeFileSync(real, content, options, { mode: old?.mode });
  }

  override async appendFile(path: string, content: FileContent, options?: WriteOptions): Promise<void> {
    return super.appendFile(await realPath(this, path), content, options);
  }

  override async mkdir(path: string, options?: MkdirOptions): Promise<void> {
    return super.mkdir(await realPath(this, path), options);
  }

  override async cp(from: string, to: string, options?: CpOptions): Promise<void> {
    return super.cp(await this.#located(from), await realPath(this, to), options);
  }

  override async mv(from: string, to: string): Promise<void> {
    return super.mv(await this.#located(from), await this.#located(to));
  }

  override async rm(path: string, options?: RmOptions): Promise<void> {
    return super.rm(await this.#located(path), options);
  }

  /** Follows the links on the way to `path`, but not one at its end. */
  async #located(path: string): Promise<string> {
    const whole = this.resolvePath('/', path);
    const folder = this.resolvePath(whole, '..');
    return (await this.exists(folder)) ? `${await this.realpath(folder)}/${whole.split('/').at(-1)}` : whole;
  }
}

/** A file system to work on and throw away. It shares contents with `entries`, and never writes into one. */
export async function mount(entries: Entries): Promise<InMemoryFs> {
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
  return fs;
}

async function readEntry(fs: InMemoryFs, path: string): Promise<Entry> {
  const { isFile, isDirectory, mode, mtime } = await fs.lstat(path);
  if (isFile) return { type: 'file', content: await fs.readFileBuffer(path), mode, mtime: mtime.getTime() };
  if (isDirectory) return { type: 'directory', mode, mtime: mtime.getTime() };
  return { type: 'symlink', target: await fs.readlink(path), mode, mtime: 0 };
}

/** What differs between `entries` and a file system mounted from them. Throws past the limits. */
export async function changesIn(fs: InMemoryFs, entries: Entries): Promise<Changes<Entry>> {
  const paths = new Set(fs.getAllPaths().filter(isKept));
  const changes: Changes<Entry> = [];
  let bytes = 0;
  for (const path of paths) {
    const entry = await readEntry(fs, path);
    // Kept as they are, these could never be mounted again.
    const folder = KEPT.includes(path) ? path : fs.resolvePath(path, '..');
    if (!(await fs.lstat(folder)).isDirectory) throw new Error(`${folder} must be a folder.`);
    if (entry.type === 'file') bytes += entry.content.length;
    if (bytes > MAX_BYTES || paths.size > MAX_ENTRIES) {
      throw new Error(`The workspace would be over its limit of 64 MiB or ${MAX_ENTRIES} files and folders.`);
    }
    const old: Record<string, unknown> = entries.get(path) ?? {};
    if (Object.entries(entry).some(([field, value]) => old[field] !== value)) changes.push([path, entry]);
  }
  for (const path of entries.keys()) if (!paths.has(path)) changes.push([path, undefined]);
  return changes;
}
