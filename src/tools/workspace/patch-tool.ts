import { isObject } from '../../shared/options.js';
import { tolerantInput } from '../ready-made.js';
import { readKeys, type Fields, type Keys } from '../spellings.js';
import type { Tool } from '../../shared/tool.js';
import { applyPatch } from './apply-patch.js';
import type { PatchArguments } from './operations.js';
import { ROOT } from './paths.js';
import { transact } from './workspace.js';

export type PatchTool = Tool<PatchArguments, PatchArguments, Promise<string>>;

const properties = {
  type: { type: 'string', enum: ['create_file', 'update_file', 'delete_file'] },
  path: { type: 'string', minLength: 1, description: `Relative to ${ROOT}.` },
  diff: {
    type: 'string',
    description:
      'A V4A diff with no file header. To create: every line starts with +. To update: hunks that each start with ' +
      '"@@" or "@@ <a line above the change>", then lines that start with a space (unchanged), - or +. ' +
      'Give about three unchanged lines around each change, so that it fits only one place.',
  },
  move_to: { type: 'string', minLength: 1, description: 'A new path for an updated file.' },
};

const DECLARED = { type: 'object', properties, required: ['type', 'path'] };
const ACCEPTED = {
  type: 'object',
  properties: { ...properties, input: { type: 'string' } },
  anyOf: [{ required: ['type', 'path'] }, { required: ['input'] }],
};

const KEYS: Keys = {
  type: ['operation'],
  path: ['file', 'file_path', 'filename'],
  diff: ['patch', 'input'],
  move_to: ['new_path'],
};

/** Gives one form or the other: with both, an approval could be for one while the other ran. */
function tidy(given: Fields): Fields {
  // OpenAI's built-in call holds its arguments in `operation`, and models copy that.
  const isWrapped = isObject(given.operation) && Object.keys(given).length === 1;
  const args = readKeys(isWrapped ? (given.operation as Fields) : given, KEYS);
  const { diff, ...others } = args;
  const namesFile = 'type' in args || 'path' in args || 'move_to' in args;
  return namesFile || diff === undefined ? args : { ...others, input: diff };
}

export function patchTool(): PatchTool {
  return {
    description: 'Creates, updates or deletes one text file in the workspace. A patch applies whole or not at all.',
    input: tolerantInput(DECLARED, tidy, ACCEPTED),
    run: (args, context) => transact(context, (fs) => applyPatch(fs, args)),
  };
}
