import type { ToolCall, ToolResult } from '../../shared/call.js';
import { isObject } from '../../shared/options.js';
import type { ObjectSchema } from '../../shared/schema.js';
import type { Declarable } from '../../shared/declarable.js';
import { dataUrl } from '../../shared/images.js';
import type { ReplyEnding } from '../ending.js';
import { pair } from '../pair.js';
import { wrongReply } from '../wrong-reply.js';
import { replay, toCall, type ChatToolCall } from './tool-call.js';

export interface ChatReply {
  model?: string;
  choices: readonly {
    finish_reason?: string | null;
    message: {
      content?: unknown;
      refusal?: unknown;
      audio?: unknown;
      parsed?: unknown;
      tool_calls?: readonly ChatToolCall[] | null;
    };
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

export function ending(reply: ChatReply): ReplyEnding {
  const { message, finish_reason: reason } = firstChoice(reply);
  if (reason === 'content_filter') return 'refused';
  if (CUT_OFF.test(reason ?? '')) return 'cut_off';
  // Servers end calls with `stop`, and text with `tool_calls`, so the reason does not decide.
  if (message.tool_calls?.length) return 'calls';
  return message.refusal ? 'refused' : 'done';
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

const toAnswers = (paired: ToolResult[], model?: string): ChatAnswer[] => [
  ...paired.map(({ callId, content }): ChatAnswer => ({ role: 'tool', tool_call_id: callId, content })),
  ...imageMessages(paired, model),
];

export function answers(reply: ChatReply, results: readonly ToolResult[]): ChatAnswer[] {
  return toAnswers(pair(calls(reply), results), reply.model);
}

export function messages<Reply extends ChatReply>(
  reply: Reply,
  results: readonly ToolResult[],
): (Reply['choices'][number]['message'] | ChatAnswer)[] {
  const paired = pair(calls(reply), results);
  // The SDK's helpers add `parsed`, which strict servers refuse.
  const { tool_calls: made, parsed: _parsed, ...turn } = firstChoice(reply).message;
  if (made?.length) {
    const toolCalls = made.map((call, index) => replay(call, paired[index]!));
    return [{ ...turn, tool_calls: toolCalls }, ...toAnswers(paired, reply.model)];
  }
  // The API refuses an empty `tool_calls`, and a turn without content, even one that has a refusal.
  const hasContent = Array.isArray(turn.content) ? turn.content.length : turn.content;
  if (hasContent || turn.audio) return [turn];
  return turn.refusal ? [{ ...turn, content: turn.refusal }] : [];
}
