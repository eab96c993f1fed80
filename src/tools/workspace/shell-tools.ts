import type { ShellEntry } from '../../shared/shell-entry.js';
import { output } from '../../shared/output.js';
import { failedOutput, invocationOf } from '../ready-made.js';
import { cut } from '../../shared/text.js';
import type { Tool, ToolContext } from '../../shared/tool.js';
import { ROOT } from './paths.js';
import { runCommand } from './run-command.js';
import {
  localShellInput,
  shellInput,
  toScript,
  type LocalShellArguments,
  type Settings,
  type ShellArguments,
} from './shell-input.js';

type ShellOutput = Promise<{ text: string; data: { output: ShellEntry[] } }>;
export type ShellTool = Tool<ShellArguments, ShellArguments, ShellOutput>;
export type LocalShellTool = Tool<LocalShellArguments, LocalShellArguments, ShellOutput>;

const ABOUT =
  `It is a simulated bash with the usual text tools, awk and jq, and no network, python, node or git. ` +
  `Files under ${ROOT} and /tmp are kept, but a call that times out changes none.`;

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
  scripts: string[],
  { working_directory: cwd, env, ...limits }: Settings,
  context: ToolContext,
): ShellOutput {
  const { timeoutMs, maxOutputChars } = invocationOf(context).job;
  // Stopping by itself at the pool's deadline spares the worker a kill.
  const allowedMs = Math.min(limits.timeout_ms || Infinity, timeoutMs);
  const deadline = performance.now() + allowedMs;
  const budget = Math.max(Math.min(limits.max_output_length ?? Infinity, maxOutputChars), 0);
  const entries: ShellEntry[] = [];
  let hasTimedOut = false;
  for (const script of scripts) {
    const entry: ShellEntry = hasTimedOut
      ? { stdout: '', stderr: 'The command did not run.\n', outcome: { type: 'timeout' } }
      : await runCommand({ script, cwd, env, deadline }, context);
    hasTimedOut = entry.outcome.type === 'timeout';
    fitEntries([entry], budget);
    entries.push(entry);
  }
  fitEntries(entries, budget);

  const heading = (index: number): string => (scripts.length > 1 ? `$ ${cut(scripts[index]!, 80)}\n` : '');
  const text = entries.map((entry, index) => heading(index) + toText(entry)).join('\n');
  const data = { output: entries };
  if (!hasTimedOut) return output({ text, data });
  return failedOutput('timeout', {
    text: `${text}The call timed out after ${allowedMs} ms, so it changed no file.`,
    data,
  });
}

export function shellTool(): ShellTool {
  return {
    description: `Runs shell commands in order, each in a new shell that starts in ${ROOT}. ${ABOUT}`,
    input: shellInput(),
    run: (args, context) => runAll(args.commands, args, context),
  };
}

export function localShellTool(): LocalShellTool {
  return {
    description: `Runs one program, with its arguments taken literally. ${ABOUT}`,
    input: localShellInput(),
    run: (args, context) => runAll([toScript(args.command)], args, context),
  };
}
