import { Bash, getCommandNames, type CommandName, type ExecOptions, type InMemoryFs } from 'just-bash/browser';
import type { ShellEntry } from '../../shared/shell-entry.js';
import { describeThrown } from '../../shared/errors.js';
import type { ToolContext } from '../../shared/tool.js';
import { isKept } from './entries.js';
import { patchCommands } from './patch-command.js';
import { resolveInside, ROOT } from './paths.js';
import { shellCommands } from './shell-command.js';
import { transact } from './workspace.js';

export interface Command extends Pick<ExecOptions, 'cwd' | 'env'> {
  script: string;
  /** On the clock of `performance.now()`. */
  deadline: number;
}

const MIB = 2 ** 20;

const LIMITS = {
  // Time limits a script, not a count of steps. These three ignore the clock, so they keep a count.
  maxCommandCount: Infinity,
  maxLoopIterations: Infinity,
  maxWorkUnits: Infinity,
  maxAwkIterations: 1e6,
  maxSedIterations: 1e6,
  maxJqIterations: 1e7,
  // A worker that runs out of memory takes the tab with it.
  maxOutputSize: 64 * MIB,
  maxLiveBytes: 256 * MIB,
};

// The interpreter's browser build lists these, and they need Node's zlib.
const MISSING = ['gzip', 'gunzip', 'zcat'];
// Its message for `python3` or `tar` is for a developer, and would mislead a model.
const DEVELOPER_ADVICE = /command not available in browser environments\. .{0,80} Node\.js bundle\./g;

// In the entry itself, because a built-in shell call shows the model its entries and no other text.
const TIMED_OUT = "The command timed out. None of this call's commands changed a file, not even those that finished.\n";

class OutOfTime extends Error {}

/** The files outside the workspace, with what would show a write to one. Devices take writes. */
async function systemFiles(fs: InMemoryFs): Promise<Map<string, unknown>> {
  const paths = fs.getAllPaths().filter((path) => !isKept(path) && !/^\/(dev|proc)\//.test(path));
  return new Map(await Promise.all(paths.map(async (path) => [path, (await fs.lstat(path)).mtime] as const)));
}

async function interpret(fs: InMemoryFs, command: Command, { signal }: ToolContext): Promise<ShellEntry> {
  const { script, deadline, env, cwd = ROOT } = command;
  const maxExecutionTimeMs = Math.max(Math.ceil(deadline - performance.now()), 1);
  const commands = getCommandNames().filter((name) => !MISSING.includes(name)) as CommandName[];
  const bash = new Bash({
    fs,
    commands,
    customCommands: [...shellCommands(), ...patchCommands(fs)],
    cwd: ROOT,
    // Variables given here are exported, and those given to `exec` are not.
    env: { HOME: ROOT, ...env },
    executionLimits: { ...LIMITS, maxExecutionTimeMs },
  });
  const folder = await resolveInside(fs, cwd);
  if (!(await fs.exists(folder))) throw new Error(`The folder ${cwd} does not exist.`);
  if (!(await fs.stat(folder)).isDirectory) throw new Error(`${cwd} is not a folder.`);

  const before = await systemFiles(fs);
  const { stdout, exitCode, ...result } = await bash.exec(script, { cwd: folder, signal, rawScript: true });
  const stderr = result.stderr.replace(DEVELOPER_ADVICE, 'command not found');
  // The interpreter's clock counts whole milliseconds.
  if (exitCode === 124 && performance.now() > deadline - 2) throw new OutOfTime();
  const strays = [...(await systemFiles(fs))].filter(([path, mtime]) => before.get(path) !== mtime);
  if (!strays.length) return { stdout, stderr, outcome: { type: 'exit', exit_code: exitCode } };
  const note = `${strays.at(-1)![0]} is outside the workspace and was not kept. Write under ${ROOT} or /tmp.\n`;
  return { stdout, stderr: stderr + note, outcome: { type: 'exit', exit_code: exitCode || 1 } };
}

/** Runs one command in a new shell. One that fails as a whole, as over a limit, leaves the transaction as it was. */
export async function runCommand(command: Command, context: ToolContext): Promise<ShellEntry> {
  try {
    if (performance.now() > command.deadline) throw new OutOfTime();
    return await transact(context, (fs) => interpret(fs, command, context));
  } catch (thrown) {
    context.signal.throwIfAborted();
    if (thrown instanceof OutOfTime) return { stdout: '', stderr: TIMED_OUT, outcome: { type: 'timeout' } };
    const stderr = `The command changed no file. ${describeThrown(thrown).message}\n`;
    return { stdout: '', stderr, outcome: { type: 'exit', exit_code: 1 } };
  }
}
