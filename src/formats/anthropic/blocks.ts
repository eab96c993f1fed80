// Which of a reply's blocks count.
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
  signature?: string;
  tool_use_id?: string;
}

/** What a reply may have beside its content. */
export interface Message extends AnthropicReply {
  /** The block that the reply stopped in, if the API left it out of `content`. */
  incomplete_content?: object[];
  /** From `stream`: the text of each input that has a number too long to parse exactly, by its place in `content`. */
  exact_inputs?: Record<number, string>;
  /** From `stream`: the calls that it gave before the message started over. */
  abandoned_calls?: Block[];
}

export const isCall = ({ type }: Block): boolean => type === 'tool_use';
export const isThought = ({ type }: Block): boolean => type.endsWith('thinking');

/** A whole reply always has a stop reason, so `null` is a stream that broke. */
export const isCutOff = (reason: unknown): boolean =>
  reason === null || isVoid(reason) || /^(max_tokens|model_context_window_exceeded|server_timeout)$/.test(`${reason}`);

/** None of such a reply's calls may run. */
export const isVoid = (reason: unknown): boolean => reason === 'refusal' || reason === 'schema_enforcement_failed';

export function blocksOf(reply: AnthropicReply): Block[] {
  if (!Array.isArray(reply?.content)) throw wrongReply('anthropic', reply, 'a message with content');
  return reply.content;
}

/** The place of the last `fallback` block, or -1. What is before it is from a model that then declined. */
export const handover = (blocks: Block[]): number => blocks.map(({ type }) => type).lastIndexOf('fallback');

/** The blocks that the API accepts back. */
export function replayable(reply: AnthropicReply): Block[] {
  const blocks = blocksOf(reply);
  const start = handover(blocks);
  const answered = new Set(blocks.map((block) => block.tool_use_id));
  const kept = blocks.filter((block, index) => {
    const isDeclined = index < start;
    // The API makes empty text blocks, and refuses them.
    if (block.type === 'text') return block.text?.trim();
    // A server's call without its result is legal only in a turn that goes on.
    if (block.type.endsWith('_tool_use')) return answered.has(block.id) || !(isDeclined || isCutOff(reply.stop_reason));
    return !isDeclined || block.type === 'fallback' || block.tool_use_id;
  });
  // It also refuses a turn that is empty, or ends in a thought.
  while (kept.length && isThought(kept.at(-1)!)) kept.pop();
  return kept.every(({ type }) => type === 'fallback') ? [] : kept;
}
