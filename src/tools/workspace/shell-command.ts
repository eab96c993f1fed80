// The interpreter's own `bash` and `sh` know only `-c`, and take any other option for the name of a script.
import { defineCommand, type Command, type ExecResult, type ResolvedCommandContext } from 'just-bash/browser';
import { toScript } from './shell-input.js';
import { readStdin } from './stdin.js';

interface CommandLine {
  /** The letters that were given, such as `lc`. */
  letters: string;
  /** Arguments for `set`. */
  settings: string[];
  operands: string[];
}

/** There are no start-up files and no terminal, so these change nothing. */
const IDLE = ['--login', '--noprofile', '--norc', '--noediting'];
/** The letters that are the program's own. The others are options of `set`. */
const OWN = 'cils';

function readCommandLine(args: string[]): CommandLine {
  const line: CommandLine = { letters: '', settings: [], operands: [...args] };
  while (/^[-+][a-z]+$/i.test(line.operands[0] ?? '') || IDLE.includes(line.operands[0] ?? '')) {
    const [sign, ...letters] = line.operands.shift()!;
    if (letters[0] === '-') continue;
    for (const letter of letters) {
      if (OWN.includes(letter)) line.letters += letter;
      else line.settings.push(sign + letter, ...(letter === 'o' ? line.operands.splice(0, 1) : []));
    }
  }
  if (line.operands[0] === '--' || line.operands[0] === '-') line.operands.shift();
  return line;
}

const failure = (message: string, exitCode: number): ExecResult => ({ stdout: '', stderr: `${message}\n`, exitCode });

/** The interpreter gives a nested shell the variables of `A=1 bash`, but does not export them from it. */
function exports({ exportedEnv = {} }: ResolvedCommandContext): string {
  const names = Object.keys(exportedEnv).filter((name) => /^[a-z_]\w*$/i.test(name));
  return names.length ? `export ${names.join(' ')}; ` : '';
}

async function runShell(name: string, args: string[], context: ResolvedCommandContext): Promise<ExecResult> {
  const { letters, settings, operands } = readCommandLine(args);
  const run = (script: string, ...names: string[]): Promise<ExecResult> => {
    // On the script's first line, so that its lines keep their numbers.
    const set = settings.length ? `set ${toScript(settings)} || exit 2; ` : '';
    return context.origCommand!(['-c', exports(context) + set + script, ...names]);
  };
  const [first, ...others] = operands;
  if (letters.includes('c')) {
    return first === undefined ? failure(`${name}: -c: option requires an argument`, 2) : run(first, ...others);
  }
  if (first === undefined || letters.includes('s')) return run(readStdin(context), name, ...operands);
  if (!settings.length) return context.origCommand!(operands);
  const script = await context.fs.readFile(context.fs.resolvePath(context.cwd, first)).catch(() => undefined);
  return script === undefined ? failure(`${name}: ${first}: No such file or directory`, 127) : run(script, ...operands);
}

export const shellCommands = (): Command[] => [
  ...['bash', 'sh'].map((name) => defineCommand(name, (args, context) => runShell(name, args, context))),
  ...['zsh', 'dash'].map((name) =>
    defineCommand(name, (args, context) => {
      const { cwd, exportedEnv: env, stdin, signal } = context;
      const script = exports(context) + toScript(['bash', ...args]);
      return context.exec!(script, { cwd, env, stdin: String(stdin), stdinKind: 'bytes', signal });
    }),
  ),
];
