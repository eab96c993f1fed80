import type { ShellEntry } from '../../shared/shell-entry.js';
import { output } from '../../shared/output.js';
import { failedOutput, invocationOf, tolerantInput } from '../ready-made.js';
import { cut } from '../../shared/text.js';
import type { Tool, ToolContext } from '../../shared/tool.js';
import { ROOT } from './paths.js';
import { runCommand, type Command } from './run-command.js';
import type { Transact } from './workspace.js';

interface Limits {
  timeout_ms?: number;
  max_output_length?: number;
}
type ShellArguments = Limits & { commands: string[] };
type LocalShellArguments = Limits & { command: string[]; env?: Record<string, string>; working_directory?: string };
type ShellOutput = Promise<{ text: string; data: { output: ShellEntry[] } }>;
export type ShellTool = Tool<ShellArguments, ShellArguments, ShellOutput>;
export type LocalShellTool = Tool<LocalShellArguments, LocalShellArguments, ShellOutput>;

const STRINGS = { type: 'array', items: { type: 'string' }, minItems: 1 };
const LIMITS = {
  timeout_ms: { type: 'number', minimum: 0, description: 'Time allowed to the whole call.' },
  max_output_length: { type: 'number', description: 'Most characters of output to return.' },
};
const ABOUT =
  `It is a simulated bash with the usual text tools, awk and jq, and no network, python, node or git. ` +
  `Files under ${ROOT} and /tmp are kept.`;

/** Shares `budget` among the streams, shortest first, so that a long stdout leaves room for an error. */
function fitEntries(entries: ShellEntry[], budget: number): void {
  const streams = entries.flatMap((entry) => (['stdout', 'stderr'] as const).map((name) => ({ entry, name })));
  streams.sort((a, b) => a.entry[a.name].length - b.entry[b.name].length);
  for (const [index, { entry, name }] of streams.entries()) {
    entry[name] = cut(entry[name], Math.floor(budget / (streams.length - index)));
    budget -= entry[name].length;
  }
}

function toText({ stdout, stderr, outcome }: ShellEntry): string {
  const exit = outcome.type === 'exit' && outcome.exit_code ? `[exit code ${outcome.exit_code}]` : '';
  const parts = [stdout, stderr, exit].filter(Boolean);
  return parts.map((part, index) => (index < parts.length - 1 && !part.endsWith('\n') ? `${part}\n` : part)).join('');
}

async function runAll(
  transact: Transact,
  commands: Omit<Command, 'deadline'>[],
  limits: Limits,
  context: ToolContext,
): ShellOutput {
  const { timeoutMs, maxOutputChars } = invocationOf(context).job;
  // Stopping by itself at the pool's deadline spares the worker a kill.
  const deadline = performance.now() + Math.min(limits.timeout_ms || Infinity, timeoutMs);
  const budget = Math.max(Math.min(limits.max_output_length ?? Infinity, maxOutputChars), 0);
  const entries: ShellEntry[] = [];
  for (const command of commands) {
    const entry = await runCommand(transact, { ...command, deadline }, context);
    fitEntries([entry], budget);
    entries.push(entry);
  }
  fitEntries(entries, budget);

  const heading = (index: number): string => (commands.length > 1 ? `$ ${cut(commands[index]!.script, 80)}\n` : '');
  const text = entries.map((entry, index) => heading(index) + toText(entry)).join('\n');
  const data = { output: entries };
  if (entries.every(({ outcome }) => outcome.type === 'exit')) return output({ text, data });
  return failedOutput('timeout', {
    text: `${text}The call timed out after ${limits.timeout_ms || timeoutMs} ms.`,
    data,
  });
}

export function shellTool(transact: Transact): ShellTool {
  return {
    description: `Runs shell commands in order, each in a new shell that starts in ${ROOT}. ${ABOUT}`,
    input: tolerantInput(
      { type: 'object', properties: { commands: STRINGS, ...LIMITS }, required: ['commands'] },
      ({ command, commands = typeof command === 'string' ? command : undefined, ...limits }) => ({
        ...limits,
        ...(commands !== undefined && { commands: [commands].flat() }),
      }),
    ),
    run: ({ commands, ...limits }, context) =>
      runAll(
        transact,
        commands.map((script) => ({ script })),
        limits,
        context,
      ),
  };
}

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

function toScript(words: string[]): string {
  // Codex models wrap everything in `bash -lc`, and the interpreter has no login mode.
  const isWrapped = words.length === 3 && /^(\/(usr\/)?bin\/)?(ba|z)?sh$/.test(words[0]!) && /^-l?c$/.test(words[1]!);
  return isWrapped ? words[2]! : words.map(quote).join(' ');
}

export function localShellTool(transact: Transact): LocalShellTool {
  const command = { ...STRINGS, description: 'The program and its arguments, such as ["bash", "-c", "ls | wc -l"].' };
  const env = { type: 'object', additionalProperties: { type: 'string' } };
  return {
    description: `Runs one program, with its arguments taken literally. ${ABOUT}`,
    input: tolerantInput({
      type: 'object',
      properties: { command, env, working_directory: { type: 'string' }, ...LIMITS },
      required: ['command'],
    }),
    run: (args, context) =>
      runAll(transact, [{ script: toScript(args.command), env: args.env, cwd: args.working_directory }], args, context),
  };
}
