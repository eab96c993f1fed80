import { splitDiff } from './v4a.js';

/** A change to one file. */
export interface Operation {
  type: 'create_file' | 'update_file' | 'delete_file';
  path: string;
  diff?: string;
  move_to?: string;
}

/** One operation, or in `input` a whole `*** Begin Patch` text, as a custom tool call sends it. */
export type PatchArguments = Operation | { input: string };

const HEADER = /^\*\*\* (Add|Update|Delete) File:(.*)$/;
const MOVE = /^\*\*\* Move to:(.*)$/;
const TYPES = { Add: 'create_file', Update: 'update_file', Delete: 'delete_file' } as const;

function parseEnvelope(text: string): Operation[] {
  const lines = splitDiff(text.trimStart());
  const end = lines.findLastIndex((line) => line.trimEnd() === '*** End Patch');
  const begun = lines[0]?.trimEnd() === '*** Begin Patch';
  if (begun && end < 0) throw new Error('The patch has no "*** End Patch" line. Send all of it.');
  if (end >= 0 && lines.slice(end + 1).some((line) => line.trim())) {
    throw new Error('The patch goes on after "*** End Patch".');
  }
  const operations: Operation[] = [];
  for (const line of lines.slice(begun ? 1 : 0, end < 0 ? undefined : end)) {
    const [, verb, path] = HEADER.exec(line) ?? [];
    const last = operations.at(-1);
    if (verb) operations.push({ type: TYPES[verb as keyof typeof TYPES], path: path!.trim(), diff: '' });
    else if (!last) break;
    else if (!last.diff && MOVE.test(line)) last.move_to = MOVE.exec(line)![1]!.trim();
    else last.diff += `${line}\n`;
  }
  if (!operations.length)
    throw new Error('A patch starts with "*** Add File:", "*** Update File:" or "*** Delete File:".');
  // Unlike the diff of a `create_file`, an added file's last line ends with a newline.
  for (const operation of operations) {
    if (operation.type === 'create_file' && operation.diff) operation.diff = `${operation.diff.replace(/\n+$/, '')}\n+`;
  }
  return operations;
}

export function toOperations(args: PatchArguments): Operation[] {
  if ('input' in args) return parseEnvelope(args.input);
  // Models that learnt the whole text put it, or its last line, in `diff` too.
  if (!/^\s*\*\*\* /.test(args.diff ?? ''))
    return [{ ...args, diff: args.diff?.replace(/\n\*\*\* End Patch\s*$/, '') }];
  const operations = parseEnvelope(args.diff!);
  // What was approved is the path in the arguments.
  if (
    operations.some(({ type, path, move_to }) => type !== args.type || path !== args.path || move_to !== args.move_to)
  ) {
    throw new Error(
      `The diff's headers do not match ${args.type} ${args.path}. Send one file per call, with no headers.`,
    );
  }
  return operations;
}
