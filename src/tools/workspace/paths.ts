import type { InMemoryFs } from 'just-bash/browser';

export const ROOT = '/workspace';

export const isWithin = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/');

/** The real path, links followed, of something that need not exist yet. */
export async function realPath(fs: InMemoryFs, path: string): Promise<string> {
  if (await fs.exists(path)) return fs.realpath(path);
  const parent = await realPath(fs, fs.resolvePath(path, '..'));
  if ((await fs.exists(parent)) && !(await fs.stat(parent)).isDirectory) throw new Error(`${parent} is not a folder.`);
  return fs.resolvePath(parent, path.slice(path.lastIndexOf('/') + 1));
}

/** Resolves a path from a model or the application, and throws unless it is in the workspace. */
export async function resolveInside(fs: InMemoryFs, given: string, folder = ROOT): Promise<string> {
  const path = fs.resolvePath(folder, given);
  if (!isWithin(ROOT, path) || !isWithin(ROOT, await realPath(fs, path))) {
    throw new Error(`${given} is outside the workspace. Use a path under ${ROOT}.`);
  }
  return path;
}
