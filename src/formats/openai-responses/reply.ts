import type { ToolCall, ToolResult } from '../../shared/call.js';
import type { ObjectSchema } from '../../shared/schema.js';
import type { Declarable } from '../../shared/declarable.js';
import { answer, computerNote, type ResponsesAnswer } from './answers.js';
import type { Item } from './item.js';
import type { ReplyEnding } from '../ending.js';
import { inputAsRun, nameAsRun, textAsRun } from '../history.js';
import { pair } from '../pair.js';
import { wrongReply } from '../wrong-reply.js';

export interface ResponsesReply {
  status?: string;
  error?: unknown;
  incomplete_details?: { reason?: string } | null;
  output: readonly { type: string }[];
}

type BuiltInTool =
  { type: 'shell'; environment: { type: 'local' } } | { type: 'local_shell' | 'apply_patch' | 'computer' };
type FunctionTool = { type: 'function'; name: string; description: string; parameters: ObjectSchema; strict: false };

/** Items that go back as they came, but whose output types the SDK declares wider than their input types. */
type Replayed<Output> = Exclude<
  Output,
  {
    type: 'computer_call_output' | 'additional_tools' | `video_${string}` | `${'function' | 'custom_tool'}_call_output`;
  }
>;

const LEGAL_NAME = /^[\w-]{1,128}$/;

const READERS = new Map<string, (item: Item) => Pick<ToolCall, 'name' | 'arguments'>>([
  ['function_call', (item) => ({ name: item.name ?? '', arguments: item.arguments })],
  ['custom_tool_call', (item) => ({ name: item.name ?? '', arguments: { input: item.input ?? '' } })],
  ['shell_call', (item) => ({ name: 'shell', arguments: item.action })],
  ['local_shell_call', (item) => ({ name: 'local_shell', arguments: item.action })],
  ['apply_patch_call', (item) => ({ name: 'apply_patch', arguments: item.operation })],
  [
    'computer_call',
    ({ action, actions, pending_safety_checks = [] }) => ({
      name: 'computer',
      arguments: { actions: actions?.length ? actions : action ? [action] : [], pending_safety_checks },
    }),
  ],
]);

/** A shell call in a container is the server's to run. */
export const isClientCall = (item: Item): boolean =>
  READERS.has(item.type) && (item.environment?.type ?? 'local') === 'local';

export const toCall = (item: Item): ToolCall => ({
  id: item.call_id,
  ...READERS.get(item.type)!(item),
  ...(item.namespace && { namespace: item.namespace }),
});

/** A background response that is still to be polled. */
export const isUnready = ({ status }: ResponsesReply): boolean => status === 'queued' || status === 'in_progress';

/** One that is not ready has none, since its items all come again. */
function itemsOf(reply: ResponsesReply): readonly Item[] {
  if (!Array.isArray(reply?.output) || reply.error)
    throw wrongReply('openaiResponses', reply, 'a response with output');
  return isUnready(reply) ? [] : reply.output;
}

function callItems(reply: ResponsesReply): Item[] {
  const items = itemsOf(reply);
  const answered = new Set(items.filter(({ type }) => type.endsWith('_call_output')).map((item) => item.call_id));
  return items.filter((item) => isClientCall(item) && !answered.has(item.call_id));
}

const isCutOff = (reply: ResponsesReply): boolean => (reply.status ?? 'completed') !== 'completed';

/** With `builtIn`, tools named `shell`, `local_shell`, `apply_patch` and `computer` are declared as OpenAI's own. */
export function declare(tools: readonly Declarable[], { builtIn = false } = {}): (FunctionTool | BuiltInTool)[] {
  return tools.map(({ name, description, inputSchema }) => {
    if (builtIn && name === 'shell') return { type: name, environment: { type: 'local' } };
    if (builtIn && (name === 'local_shell' || name === 'apply_patch' || name === 'computer')) return { type: name };
    return { type: 'function', name, description, parameters: inputSchema, strict: false };
  });
}

export function calls(reply: ResponsesReply): ToolCall[] {
  return callItems(reply).map((item) => {
    // A custom call has no status, and a finished response may list a shell call as still in progress.
    const unfinished = item.status ? item.status !== 'completed' : item === reply.output.at(-1);
    const incomplete = item.status === 'incomplete' || (isCutOff(reply) && unfinished);
    return { ...toCall(item), ...(incomplete && { incomplete }) };
  });
}

const asksApplication = ({ type, execution }: Item): boolean =>
  type === 'mcp_approval_request' || (type === 'tool_search_call' && execution === 'client');

const isRefusal = ({ content }: Item): boolean =>
  Array.isArray(content) && content.some(({ type }) => type === 'refusal');

export function ending(reply: ResponsesReply): ReplyEnding {
  const items = itemsOf(reply);
  const reason = reply.incomplete_details?.reason;
  // The server follows a steered response with another by itself.
  if (isUnready(reply) || reason === 'steered') return 'waiting';
  if (isCutOff(reply)) return reason === 'content_filter' ? 'refused' : 'cut_off';
  // Before `calls`, because the next request needs that answer as well as theirs.
  if (items.some(asksApplication)) return 'waiting';
  if (callItems(reply).length) return 'calls';
  return items.some(isRefusal) ? 'refused' : 'done';
}

function resultsByItem(reply: ResponsesReply, results: readonly ToolResult[]): Map<Item, ToolResult> {
  const paired = pair(calls(reply), results);
  return new Map(callItems(reply).map((item, index) => [item, paired[index]!]));
}

const toAnswers = (resultOf: Map<Item, ToolResult>): ResponsesAnswer[] => [
  ...Array.from(resultOf, ([item, result]) => answer(item, result)),
  ...[...resultOf].flatMap(([item, result]) => computerNote(item, result)),
];

export function answers(reply: ResponsesReply, results: readonly ToolResult[]): ResponsesAnswer[] {
  return toAnswers(resultsByItem(reply, results));
}

/** The item as it goes back. The SDK's helpers add `parsed` and `parsed_arguments`, which the API refuses. */
function replay({ parsed_arguments: _parsed, ...item }: Item, result?: ToolResult): Item {
  if (Array.isArray(item.content)) item.content = item.content.map(({ parsed: _parsed, ...part }) => part);
  if (!result) return item;
  item.call_id = result.callId;
  // The built-in kinds have the API's own shape, which a repair need not have.
  if (item.type === 'function_call') item.arguments = textAsRun(item.arguments, result);
  else if (item.type === 'custom_tool_call') item.input = inputAsRun(item.input, result);
  else return item;
  return { ...item, name: nameAsRun(toCall(item), result, LEGAL_NAME) };
}

export function messages<Reply extends ResponsesReply>(
  reply: Reply,
  results: readonly ToolResult[],
): (Replayed<Reply['output'][number]> | ResponsesAnswer)[] {
  const resultOf = resultsByItem(reply, results);
  const turn = itemsOf(reply).map((item) => replay(item, resultOf.get(item)));
  // The API refuses reasoning without the item that it led to.
  while (turn.at(-1)?.type === 'reasoning') turn.pop();
  return [...(turn as Replayed<Reply['output'][number]>[]), ...toAnswers(resultOf)];
}
