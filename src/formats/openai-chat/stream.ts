import type { ToolCall } from '../../shared/call.js';
import { parseWhole } from '../../shared/json.js';
import { assemble, type Assembler, type Chunks, type ReplyStream } from '../stream.js';
import { providerError, wrongReply } from '../wrong-reply.js';
import { CallDrafts, isEcho, type CallDelta, type Draft } from './call-drafts.js';
import { mergeDelta } from './merge-delta.js';
import { joinDetails } from './reasoning-details.js';
import { calls, CUT_OFF } from './reply.js';
import { toCall } from './tool-call.js';

interface ChatChunk {
  choices?: readonly {
    index?: number;
    finish_reason?: string | null;
    delta?: { tool_calls?: readonly CallDelta[] | null; content?: unknown } | null;
  }[];
}

type StreamedCall =
  | { id: string; type: 'function'; function: { name: string; arguments: string } }
  | { id: string; type: 'custom'; custom: { name: string; input: string } };

/** Other fields that the server streamed, such as `usage` and `reasoning_content`, are there too. */
export interface StreamedChatReply {
  model?: string;
  choices: [
    {
      index: 0;
      /** `interrupted` if the stream did not end well. */
      finish_reason: string;
      message: { role: 'assistant'; content: string | null; refusal?: string | null; tool_calls?: StreamedCall[] };
    },
  ];
}

function toStreamed({ id, name, args, input, extra }: Draft): StreamedCall {
  return input === undefined
    ? { ...extra, id, type: 'function', function: { name, arguments: args.join() } }
    : { ...extra, id, type: 'custom', custom: { name, input } };
}

class ChatAssembler implements Assembler<StreamedChatReply> {
  readonly #head: Record<string, unknown> = {};
  readonly #message: Record<string, unknown> = {};
  readonly #drafts = new CallDrafts();
  readonly #given = new Map<Draft, ToolCall>();
  #reason?: string;
  #passed = 0;
  /** The next call is not JSON, so it and the rest wait for the end. */
  #isStalled = false;

  get ended(): boolean {
    return !!this.#reason;
  }

  add(chunk: ChatChunk): ToolCall[] {
    const error = providerError(chunk);
    if (error) throw error;
    const { choices, ...head } = Object(chunk) as ChatChunk;
    if (!Array.isArray(choices) && !('usage' in head)) throw wrongReply('openaiChat', chunk, 'chunks with choices');
    for (const [field, value] of Object.entries(head)) if (value) this.#head[field] = value;

    const choice = choices?.find(({ index }) => !index);
    const { tool_calls: deltas, ...delta } = choice?.delta ?? {};
    mergeDelta(this.#message, delta);
    for (const callDelta of deltas ?? []) this.#drafts.add(callDelta);
    if (choice?.finish_reason === 'error') throw new Error('The provider ended the stream with an error');
    this.#reason = choice?.finish_reason || this.#reason;
    return this.#takeCertain();
  }

  reply(): StreamedChatReply {
    const reason = this.#reason ?? 'interrupted';
    const made = this.#madeCalls();
    const details = this.#message.reasoning_details;
    const message = {
      role: 'assistant' as const,
      content: null,
      ...this.#message,
      ...(Array.isArray(details) && { reasoning_details: joinDetails(details, CUT_OFF.test(reason)) }),
      ...(made.length && { tool_calls: made }),
    };
    const head: object = { ...this.#head, object: 'chat.completion' };
    return { ...head, choices: [{ index: 0, finish_reason: reason, message }] };
  }

  #madeCalls(): StreamedCall[] {
    // More text for a call that looked whole: it must not run on the part that was given.
    for (const [{ args }, call] of this.#given)
      if (args.join().trim() !== `${call.arguments}`.trim()) call.incomplete = true;
    const kept: Draft[] = [];
    for (const draft of this.#drafts.all) {
      // A signature may come only with the second sending.
      if (isEcho(draft)) draft.follows!.extra = { ...draft.extra, ...draft.follows!.extra };
      else if (draft.name || this.ended) kept.push(draft);
    }
    return kept.map(toStreamed);
  }

  /** The wire has no end-of-call event. A call is certain once its JSON is whole and something has followed it. */
  #takeCertain(): ToolCall[] {
    const { all } = this.#drafts;
    const endedWell = this.#reason && !CUT_OFF.test(this.#reason);
    const certain: ToolCall[] = [];
    for (; !this.#isStalled && this.#passed < all.length - (endedWell ? 0 : 1); this.#passed++) {
      const draft = all[this.#passed]!;
      if (!draft.name || !draft.args.isClosed || draft.args.isPlaceholder) break;
      if (isEcho(draft)) continue;
      const call = toCall(toStreamed(draft));
      this.#isStalled = typeof call.arguments !== 'string' || !parseWhole(call.arguments);
      if (this.#isStalled) break;
      this.#given.set(draft, call);
      certain.push(call);
    }
    return certain;
  }
}

export function stream(chunks: Chunks<ChatChunk>): ReplyStream<StreamedChatReply> {
  return assemble(chunks, new ChatAssembler(), calls);
}
