import { dedent } from './hunks.js';

/** A change to one file. */
export interface Operation {
  type: 'create_file' | 'update_file' | 'delete_file';
  path: string;
  diff?: string;
  move_to?: string;
}

/** One operation, or in `input` a whole `*** Begin Patch` text, as a custom tool call sends it. */
export type PatchArguments = Operation | { input: string };

export interface Step extends Operation {
  /** It came in a `*** Begin Patch` text, where a hunk that only adds goes at the end of the file. */
  appends?: boolean;
}

/** Whether the file at `path` has this line, indentation aside. */
type HasLine = (path: string, line: string) => Promise<boolean>;

const HEADER = /^\*\*\* (Add|Update|Delete) File:(.*)$/;
const MOVE = /^\*\*\* Move to:(.*)$/;
const TYPES = { Add: 'create_file', Update: 'update_file', Delete: 'delete_file' } as const;
// Models that learnt to patch through a shell send the command too.
const HEREDOC = /^(?:apply_?patch *)?<<-? *(['"]?)(\w+)\1\r?\n([^]*\n)[ \t]*\2$/;

/** The lines between `*** Begin Patch` and `*** End Patch`. Each keeps its carriage return, for a new file. */
function unwrap(text: string): string[] {
  const lines = (HEREDOC.exec(text.trim())?.[3] ?? text).replace(/\n$/, '').split('\n');
  const first = lines.findIndex((line) => line.trim());
  const begun = lines[first]?.trim() === '*** Begin Patch';
  const last = lines.findLastIndex((line) => line.trim());
  const ended = lines[last]?.trim() === '*** End Patch';
  const body = lines.slice(begun ? first + 1 : first, ended ? last : undefined);
  if (body.some((line) => line.trimEnd() === '*** End Patch'))
    throw new Error('The patch goes on after "*** End Patch".');
  if (begun && !ended) throw new Error('The patch has no "*** End Patch" line. Send all of it.');
  return dedent(body);
}

async function parseEnvelope(text: string, hasLine: HasLine): Promise<Step[]> {
  const steps: Step[] = [];
  for (const line of unwrap(text)) {
    const last = steps.at(-1);
    const [header, move] = [HEADER.exec(line.trim()), MOVE.exec(line.trim())];
    // An indented marker looks like a line of context, and is one if the file has it.
    const mayBeContext = (header || move) && line.startsWith(' ') && last?.type === 'update_file';
    if (mayBeContext && (await hasLine(last.path, line))) last.diff += `${line}\n`;
    else if (header) {
      steps.push({ type: TYPES[header[1] as keyof typeof TYPES], path: header[2]!.trim(), diff: '', appends: true });
    } else if (move && last && !last.diff) last.move_to = move[1]!.trim();
    else if (last) last.diff += `${line}\n`;
    else if (line.trim()) break;
  }
  if (!steps.length) throw new Error('A patch starts with "*** Add File:", "*** Update File:" or "*** Delete File:".');
  // Unlike the diff of a `create_file`, an added file's last line ends with a newline.
  for (const step of steps.filter(({ type, diff }) => type === 'create_file' && diff!.trim())) {
    const lines = step.diff!.split('\n');
    step.diff = [...lines.slice(0, lines.findLastIndex((line) => line.trim()) + 1), '+'].join('\n');
  }
  return steps;
}

export async function toSteps(args: PatchArguments, hasLine: HasLine): Promise<Step[]> {
  if ('input' in args) return parseEnvelope(args.input, hasLine);
  const { type, path, diff, move_to } = args;
  // Models that learnt the whole text put it, or its last line, in `diff` too.
  if (!/^\s*\*\*\* (Begin Patch|\w+ File:)/.test(diff ?? '')) {
    return [{ type, path, move_to, diff: diff?.replace(/(^|\n)[ \t]*\*\*\* End Patch\s*$/, '$1') }];
  }
  const steps = await parseEnvelope(diff!, hasLine);
  // What was approved is the path in the arguments.
  if (steps.some((step) => step.type !== type || step.path !== path || step.move_to !== move_to)) {
    throw new Error(`The diff's headers do not match ${type} ${path}. Send one file per call, with no headers.`);
  }
  return steps;
}
