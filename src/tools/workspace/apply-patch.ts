import type { InMemoryFs } from 'just-bash/browser';
import { describeThrown } from '../../shared/errors.js';
import { toSteps, type PatchArguments, type Step } from './operations.js';
import { resolveInside, ROOT } from './paths.js';
import { createText, updateText } from './v4a.js';

async function readText(fs: InMemoryFs, path: string): Promise<string> {
  const bytes = await fs.readFileBuffer(path);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error('It is not UTF-8 text.');
  }
}

async function apply(fs: InMemoryFs, folder: string, step: Step): Promise<string> {
  const { type, path: given, diff = '', move_to } = step;
  const path = await resolveInside(fs, given, folder);
  const exists = await fs.exists(path);
  if (exists && (await fs.stat(path)).isDirectory) throw new Error('It is a folder.');
  if (move_to !== undefined && type !== 'update_file') throw new Error('Only update_file takes move_to.');
  if (type === 'create_file') {
    if (exists) throw new Error('It already exists. Update it, or delete it first.');
    await fs.writeFile(path, createText(diff));
    return `Created ${given}`;
  }
  if (!exists) throw new Error('It does not exist.');
  const updated = diff.trim() ? updateText(await readText(fs, path), diff, step) : undefined;
  if (type === 'delete_file') {
    if (updated?.trim()) throw new Error('The diff leaves lines in the file. Use update_file, or send no diff.');
    await fs.rm(path);
    return `Deleted ${given}`;
  }
  if (step.diff === undefined && !move_to) throw new Error('update_file needs a diff or move_to.');
  if (updated !== undefined) await fs.writeFile(path, updated);
  const target = move_to ? await resolveInside(fs, move_to, folder) : path;
  if (target === path) return updated === undefined ? `Left ${given} as it was: the diff is empty` : `Updated ${given}`;
  if (await fs.exists(target)) throw new Error(`${move_to} already exists.`);
  await fs.mkdir(fs.resolvePath(target, '..'), { recursive: true });
  await fs.mv(path, target);
  return `Updated ${given} and moved it to ${move_to}`;
}

/** Says what it did, with paths read from `folder`. After a throw `fs` is half changed, and must be thrown away. */
export async function applyPatch(fs: InMemoryFs, args: PatchArguments, folder = ROOT): Promise<string> {
  async function hasLine(path: string, line: string): Promise<boolean> {
    // A file that cannot be read is reported when its turn comes.
    const text = await readText(fs, fs.resolvePath(folder, path)).catch(() => '');
    const wanted = line.trim();
    return text.split('\n').some((other) => other.trim() === wanted);
  }

  const done: string[] = [];
  for (const step of await toSteps(args, hasLine)) {
    try {
      done.push(await apply(fs, folder, step));
    } catch (thrown) {
      throw new Error(`No file was changed. ${step.path}: ${describeThrown(thrown).message}`);
    }
  }
  return done.join('\n');
}
