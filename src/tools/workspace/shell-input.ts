import { fromEitherUnit, fromSeconds, isListAsText, readKeys, Refusal, type Fields, type Keys } from '../spellings.js';
import { tolerantInput } from '../ready-made.js';
import type { Schema } from '../../shared/schema.js';
import { ROOT } from './paths.js';

export interface Settings {
  working_directory?: string;
  env?: Record<string, string>;
  timeout_ms?: number;
  max_output_length?: number;
}
export type ShellArguments = Settings & { commands: string[] };
export type LocalShellArguments = Settings & { command: string[] };

const STRINGS = { type: 'array', items: { type: 'string' }, minItems: 1 };
const ENV = { type: 'object', additionalProperties: { type: 'string' } };
const SETTINGS = {
  working_directory: { type: 'string', description: `Default: ${ROOT}.` },
  timeout_ms: { type: 'number', minimum: 0, description: 'Time allowed to the whole call.' },
  max_output_length: { type: 'number', description: 'Most characters of output to return.' },
};
// OpenAI's built-in `local_shell` call has this.
const TYPE = { enum: ['exec'] };

const SETTING_KEYS: Keys = {
  working_directory: ['cwd', 'workdir', 'working_dir', 'directory', 'dir'],
  env: ['environment'],
  timeout_ms: [
    ['timeout', fromEitherUnit('timeout_ms')],
    ['timeout_seconds', fromSeconds],
    ['timeout_secs', fromSeconds],
    ['timeout_sec', fromSeconds],
    ['timeout_s', fromSeconds],
  ],
  max_output_length: ['max_output_chars'],
  type: [],
};

/** The command line that runs a program with these literal arguments. */
export const toScript = (words: string[]): string =>
  words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');

const isLine = (value: unknown): value is string => typeof value === 'string' && !isListAsText(value);
const toCommands = (value: unknown): unknown => (isLine(value) ? [value] : value);
const toWords = (value: unknown): unknown => (isLine(value) ? ['bash', '-c', value] : value);

/** A list under `command` may be several commands, or one program and its arguments, as Codex models send it. */
function fromCommand(value: unknown, spelling: string): unknown {
  if (!Array.isArray(value) || value.length < 2 || value.some((word) => typeof word !== 'string')) {
    return toCommands(value);
  }
  // No command starts with an option or a patch.
  if (/^\S+$/.test(value[0]) && /^(-|\*\*\* )/.test(value[1])) return [toScript(value)];
  throw new Refusal(`"${spelling}" could be one command's words or several commands. Send whole lines in "commands".`);
}

function inputFor<Args>(name: string, spellings: Keys[string], fields: Fields): Schema<Args> {
  const declared = { type: 'object', properties: { ...fields, ...SETTINGS }, required: [name] };
  const accepted = { ...declared, properties: { ...declared.properties, env: ENV, type: TYPE } };
  return tolerantInput(declared, (args) => readKeys(args, { [name]: spellings, ...SETTING_KEYS }), accepted);
}

export const shellInput = (): Schema<ShellArguments> =>
  inputFor(
    'commands',
    [
      ['commands', toCommands],
      ['command', fromCommand],
      ['cmd', fromCommand],
      ['script', toCommands],
      // A Responses custom tool call gives its text as `input`.
      ['input', toCommands],
    ],
    { commands: STRINGS },
  );

export const localShellInput = (): Schema<LocalShellArguments> =>
  inputFor('command', [['command', toWords], ['cmd', toWords], 'argv'], {
    command: { ...STRINGS, description: 'The program and its arguments, such as ["bash", "-c", "ls | wc -l"].' },
    env: ENV,
  });
