import type { InMemoryFs } from 'just-bash/browser';
import { describeThrown } from '../../shared/errors.js';
import { tolerantInput } from '../ready-made.js';
import type { Tool } from '../../shared/tool.js';
import { toOperations, type Operation, type PatchArguments } from './operations.js';
import { resolveInside, ROOT } from './paths.js';
import { createText, updateText } from './v4a.js';
import type { Transact } from './workspace.js';

export type PatchTool = Tool<PatchArguments, PatchArguments, Promise<string>>;

const properties = {
  type: { type: 'string', enum: ['create_file', 'update_file', 'delete_file'] },
  path: { type: 'string', minLength: 1, description: `Relative to ${ROOT}.` },
  diff: {
    type: 'string',
    description:
      'A V4A diff with no file header. To create: every line starts with +. To update: hunks that each start with ' +
      '"@@" or "@@ <a line above the change>", then lines that start with a space (unchanged), - or +. ' +
      'Give about three unchanged lines around each change.',
  },
  move_to: { type: 'string', minLength: 1, description: 'A new path for an updated file.' },
};

const DECLARED = { type: 'object', properties, required: ['type', 'path'] };
const ACCEPTED = {
  type: 'object',
  properties: { ...properties, input: { type: 'string' } },
  anyOf: [{ required: ['type', 'path'] }, { required: ['input'] }],
};

async function readText(fs: InMemoryFs, path: string): Promise<string> {
  const bytes = await fs.readFileBuffer(path);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error('It is not UTF-8 text.');
  }
}

async function apply(fs: InMemoryFs, { type, path: given, diff, move_to }: Operation): Promise<string> {
  const path = await resolveInside(fs, given);
  const exists = await fs.exists(path);
  if (exists && (await fs.stat(path)).isDirectory) throw new Error('It is a folder.');
  if (type === 'create_file') {
    if (exists) throw new Error('It already exists. Update it, or delete it first.');
    await fs.writeFile(path, createText(diff ?? ''));
    return `Created ${given}`;
  }
  if (!exists) throw new Error('It does not exist.');
  if (type === 'delete_file') {
    await fs.rm(path);
    return `Deleted ${given}`;
  }
  if (diff || !move_to) await fs.writeFile(path, updateText(await readText(fs, path), diff ?? ''));
  const target = move_to ? await resolveInside(fs, move_to) : path;
  if (target === path) return `Updated ${given}`;
  if (await fs.exists(target)) throw new Error(`${move_to} already exists.`);
  await fs.mkdir(fs.resolvePath(target, '..'), { recursive: true });
  await fs.mv(path, target);
  return `Updated ${given} and moved it to ${move_to}`;
}

export function patchTool(transact: Transact): PatchTool {
  return {
    description: 'Creates, updates or deletes one text file in the workspace. A patch applies whole or not at all.',
    // With both forms given, an approval could be for one while the other ran.
    input: tolerantInput(
      DECLARED,
      ({ input, ...operation }) => (input === undefined ? operation : { input }),
      ACCEPTED,
    ),
    run: (args, context) =>
      transact(context, async (fs) => {
        const done: string[] = [];
        for (const operation of toOperations(args)) {
          try {
            done.push(await apply(fs, operation));
          } catch (thrown) {
            throw new Error(`No file was changed. ${operation.path}: ${describeThrown(thrown).message}`);
          }
        }
        return done.join('\n');
      }),
  };
}
