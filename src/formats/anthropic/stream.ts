import type { ToolCall } from '../../shared/call.js';
import { calls, isCutOff, toCall, type AnthropicReply, type Block } from './reply.js';
import { assemble, parseWhole, type Assembler, type Chunks, type ReplyStream } from '../stream.js';
import { providerError, wrongReply } from '../wrong-reply.js';

interface AnthropicEvent {
  type: string;
  index: number;
  message?: AnthropicReply & { usage?: object };
  content_block?: Block;
  delta?: Record<string, unknown>;
  usage?: object;
}

interface Draft {
  block: Block & Record<string, unknown>;
  json: string;
  done: boolean;
}

type ReplyOf<Event> = Extract<Event, { type: 'message_start'; message: AnthropicReply }>['message'];

const withoutNulls = (fields: object = {}): object =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));

function addDelta(draft: Draft, { type, ...fields }: Record<string, unknown>): void {
  const { block } = draft;
  if (type === 'input_json_delta') draft.json += fields.partial_json;
  else if (type === 'citations_delta') block.citations = [...((block.citations as unknown[]) ?? []), fields.citation];
  else {
    // Text, thinking and signatures: each delta holds more of the block's field of the same name.
    for (const [field, more] of Object.entries(withoutNulls(fields))) {
      block[field] = typeof more === 'string' ? `${block[field] ?? ''}${more}` : more;
    }
  }
}

function finished({ block, json }: Draft, cut: boolean): Block {
  return json.trim() ? { ...block, input: parseWhole(json) ?? (cut ? {} : { INVALID_JSON: json }) } : block;
}

class AnthropicAssembler implements Assembler<AnthropicReply> {
  ended = false;
  readonly #drafts = new Map<number, Draft>();
  readonly #waiting: Draft[] = [];
  #message: NonNullable<AnthropicEvent['message']> = { content: [] };
  #passed = 0;

  add(event: AnthropicEvent): ToolCall[] {
    const error = providerError(event);
    if (error) throw error;
    // The API may add event types, so only another provider's are refused.
    if (typeof event?.type !== 'string' || event.type.startsWith('response.')) {
      throw wrongReply('anthropic', event, 'message events');
    }
    const draft = this.#drafts.get(event.index);
    if (event.type === 'message_start') {
      // Copied, because the SDK's `messages.stream()` goes on writing into this object.
      this.#message = { ...event.message!, content: [...event.message!.content] };
    } else if (event.type === 'content_block_start') {
      const started = { block: { ...event.content_block! }, json: '', done: false };
      this.#drafts.set(event.index, started);
      if (started.block.type === 'tool_use') this.#waiting.push(started);
    } else if (event.type === 'content_block_delta' && draft) {
      addDelta(draft, event.delta!);
    } else if (event.type === 'content_block_stop' && draft) {
      draft.done = true;
    } else if (event.type === 'message_delta') {
      Object.assign(this.#message, event.delta, { usage: { ...this.#message.usage, ...withoutNulls(event.usage) } });
    }
    this.ended ||= event.type === 'message_stop' || (event.type === 'message_delta' && !!event.delta?.stop_reason);
    return /^content_block_(start|stop)$/.test(event.type) ? this.#takeCertain(event.type.endsWith('start')) : [];
  }

  reply(): AnthropicReply {
    const reason = this.ended ? (this.#message.stop_reason ?? undefined) : null;
    const drafts = [...this.#drafts.values()];
    // A call made from the server's code execution comes whole in `message_start`.
    let content: Block[] = drafts.length ? [] : [...this.#message.content];
    for (const draft of drafts) {
      // Half a thought has no signature, and half a server call no result. The API refuses both.
      const keep = draft.done || ['text', 'tool_use'].includes(draft.block.type) || draft.block.signature;
      if (keep) content.push(finished(draft, isCutOff(reason) && draft === drafts.at(-1)));
    }
    if (!this.ended) {
      const answered = new Set(drafts.map(({ block, done }) => done && block.tool_use_id));
      content = content.filter(({ type, id }) => !type.endsWith('_tool_use') || answered.has(id));
    }
    const message = { type: 'message', role: 'assistant', ...this.#message, stop_reason: reason, content };
    return message;
  }

  /** A block also stops when it is cut off, so its JSON must be whole, or else another block must have followed. */
  #takeCertain(blockStarted: boolean): ToolCall[] {
    const certain: ToolCall[] = [];
    for (let draft; (draft = this.#waiting[this.#passed]); this.#passed++) {
      if (!draft.done || !(blockStarted || parseWhole(draft.json))) break;
      certain.push(toCall(finished(draft, false)));
    }
    return certain;
  }
}

export function stream<Event extends { type: string }>(
  chunks: Chunks<Event>,
): ReplyStream<[ReplyOf<Event>] extends [never] ? AnthropicReply : ReplyOf<Event>> {
  return assemble(chunks, new AnthropicAssembler(), calls) as ReplyStream<never>;
}
