import type { ToolCall, ToolResult } from '../../shared/call.js';
import type { ToolImage } from '../../shared/output.js';
import { isObject } from '../../shared/options.js';
import type { ObjectSchema } from '../../shared/schema.js';
import type { Declarable } from '../../shared/declarable.js';
import { pair } from '../pair.js';
import { wrongReply } from '../wrong-reply.js';

export interface AnthropicReply {
  stop_reason?: string | null;
  content: readonly { type: string }[];
}

/** The fields of every kind of block that is read. */
export interface Block {
  type: string;
  id?: string;
  name?: string;
  input?: unknown;
  toolset_name?: string | null;
  text?: string;
}

const MEDIA_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'] as const;

type Part =
  | { type: 'text'; text: string }
  | { type: 'image'; source: { type: 'base64'; media_type: (typeof MEDIA_TYPES)[number]; data: string } };

interface ResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: string | Part[];
  is_error?: true;
  toolset_name?: string;
}

type Turn<Reply extends AnthropicReply> =
  { role: 'assistant'; content: Reply['content'][number][] } | { role: 'user'; content: ResultBlock[] };

/** A whole reply always has a stop reason, so `null` is a stream that broke. */
export const isCutOff = (reason: unknown): boolean =>
  reason === null ||
  ['max_tokens', 'model_context_window_exceeded', 'refusal', 'schema_enforcement_failed'].includes(reason as string);

export function toCall({ id, name = '', input }: Block): ToolCall {
  // Streamed input that is not JSON is kept under this key, since `input` has to be an object.
  const invalid = isObject(input) && Object.keys(input).length === 1 ? input.INVALID_JSON : undefined;
  return { id, name, arguments: (invalid ?? input) as ToolCall['arguments'] };
}

function blocksOf(reply: AnthropicReply): Block[] {
  if (!Array.isArray(reply?.content)) throw wrongReply('anthropic', reply, 'a message with content');
  return reply.content;
}

function imagePart({ mediaType, base64 }: ToolImage): Part {
  const known = MEDIA_TYPES.find((type) => type === mediaType);
  if (!known) return { type: 'text', text: `(An image of type ${mediaType} cannot be shown.)` };
  return { type: 'image', source: { type: 'base64', media_type: known, data: base64 } };
}

function answer({ toolset_name: toolset }: Block, { callId, status, content, images }: ToolResult): ResultBlock {
  const block: ResultBlock = { type: 'tool_result', tool_use_id: callId, content };
  if (status !== 'ok') block.is_error = true;
  else if (images?.length) block.content = [{ type: 'text', text: content }, ...images.map(imagePart)];
  if (toolset) block.toolset_name = toolset;
  return block;
}

export function declare(
  tools: readonly Declarable[],
): { name: string; description: string; input_schema: ObjectSchema }[] {
  return tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema }));
}

export function calls(reply: AnthropicReply): ToolCall[] {
  const blocks = blocksOf(reply);
  const cut = isCutOff(reply.stop_reason) ? blocks.at(-1) : undefined;
  return blocks
    .filter(({ type }) => type === 'tool_use')
    .map((block) => ({ ...toCall(block), ...(block === cut && { incomplete: true }) }));
}

export function messages<Reply extends AnthropicReply>(reply: Reply, results: readonly ToolResult[]): Turn<Reply>[] {
  const paired = pair(calls(reply), results);
  const answers: ResultBlock[] = [];
  const content = blocksOf(reply)
    // The API makes empty text blocks, and refuses them.
    .filter(({ type, text }) => type !== 'text' || text?.trim())
    .map((block) => {
      if (block.type !== 'tool_use') return block;
      const result = paired[answers.length]!;
      answers.push(answer(block, result));
      return { ...block, id: result.callId };
    });
  // It also refuses a turn that is empty, or ends in a thought.
  while (content.at(-1)?.type.endsWith('thinking')) content.pop();
  if (!content.length) return [];
  const turn: Turn<Reply> = { role: 'assistant', content };
  return answers.length ? [turn, { role: 'user', content: answers }] : [turn];
}
