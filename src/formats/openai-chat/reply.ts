import type { ToolCall, ToolResult } from '../../shared/call.js';
import { isObject } from '../../shared/options.js';
import type { ObjectSchema } from '../../shared/schema.js';
import type { Declarable } from '../../shared/declarable.js';
import { dataUrl } from '../../shared/images.js';
import { pair } from '../pair.js';
import { parseWhole } from '../stream.js';
import { wrongReply } from '../wrong-reply.js';

/** As loose as compatible servers are. */
export interface ChatToolCall {
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  custom?: { name?: string; input?: string };
}

export interface ChatReply {
  model?: string;
  choices: readonly {
    finish_reason?: string | null;
    message: { content?: unknown; refusal?: unknown; audio?: unknown; tool_calls?: readonly ChatToolCall[] | null };
  }[];
}

type ImagePart = { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } };

type ChatAnswer =
  | { role: 'tool'; tool_call_id: string; content: string }
  | { role: 'assistant'; content: string }
  | { role: 'user'; content: ImagePart[] };

interface ChatTool {
  type: 'function';
  function: { name: string; description: string; parameters: ObjectSchema };
}

/** `interrupted` is what a stream that broke is assembled with. */
export const CUT_OFF = /^(length|model_length|content_filter|error|abort|insufficient_system_resource|interrupted)$/;
const MISTRAL_MODEL = /(mis|mix|magis|minis|codes|devs|pix|vox)tral/i;

function firstChoice(reply: ChatReply): ChatReply['choices'][number] {
  const choice = reply?.choices?.[0];
  if (!isObject(choice?.message)) throw wrongReply('openaiChat', reply, 'a whole reply with choices[0].message');
  return choice;
}

export function toCall({ id, function: called, custom }: ChatToolCall): ToolCall {
  return custom
    ? { id, name: custom.name ?? '', arguments: { input: custom.input ?? '' } }
    : { id, name: called?.name ?? '', arguments: called?.arguments };
}

export function declare(tools: readonly Declarable[]): ChatTool[] {
  return tools.map(({ name, description, inputSchema }) => ({
    type: 'function',
    function: { name, description, parameters: inputSchema },
  }));
}

export function calls(reply: ChatReply): ToolCall[] {
  const { message, finish_reason: reason } = firstChoice(reply);
  const found = (message.tool_calls ?? []).map(toCall);
  if (found.length && CUT_OFF.test(reason ?? '')) found.at(-1)!.incomplete = true;
  return found;
}

/** A tool message takes only text, so images follow all of them in a user message. */
function imageMessages(results: ToolResult[], model = ''): ChatAnswer[] {
  const content = results.flatMap(({ name, callId, images = [] }) =>
    images.flatMap((image): ImagePart[] => [
      { type: 'text', text: `Image from ${name} (${callId}):` },
      { type: 'image_url', image_url: { url: dataUrl(image) } },
    ]),
  );
  if (!content.length) return [];
  // Mistral refuses a user message straight after a tool message.
  const spacer: ChatAnswer[] = MISTRAL_MODEL.test(model) ? [{ role: 'assistant', content: 'The images follow.' }] : [];
  return [...spacer, { role: 'user', content }];
}

/** Servers that parse the history, such as vLLM and Ollama, refuse the half-written JSON of a stopped stream. */
function withWholeJson(call: ChatToolCall): ChatToolCall {
  const text = call.function?.arguments;
  return typeof text !== 'string' || parseWhole(text)
    ? call
    : { ...call, function: { ...call.function, arguments: '{}' } };
}

export function messages<Reply extends ChatReply>(
  reply: Reply,
  results: readonly ToolResult[],
): (Reply['choices'][number]['message'] | ChatAnswer)[] {
  const paired = pair(calls(reply), results);
  const { message, finish_reason: reason } = firstChoice(reply);
  const { tool_calls: made, ...turn } = message;
  const toolCalls = reason === 'interrupted' ? made?.map(withWholeJson) : made;
  // The API refuses an empty `tool_calls`, and a turn with nothing in it.
  if (!toolCalls?.length) return turn.content || turn.refusal || turn.audio ? [turn] : [];
  return [
    { ...turn, tool_calls: toolCalls.map((call, index) => ({ ...call, id: paired[index]!.callId })) },
    ...paired.map(({ callId, content }): ChatAnswer => ({ role: 'tool', tool_call_id: callId, content })),
    ...imageMessages(paired, reply.model),
  ];
}
