import type { ToolCall } from '../../shared/call.js';
import { parseWhole } from '../../shared/json.js';
import { ArgumentText } from '../argument-text.js';
import { isCall, isCutOff, type AnthropicReply, type Block, type Message } from './blocks.js';
import { addDelta, finish, isKept, toIncomplete, withoutNulls, type Draft } from './draft.js';
import { calls, toCall } from './reply.js';
import { assemble, type Assembler, type Chunks, type ReplyStream } from '../stream.js';
import { providerError, wrongReply } from '../wrong-reply.js';

interface AnthropicEvent {
  type: string;
  index: number;
  message?: Message & { id?: string; model?: string; usage?: object };
  content_block?: Block & { to?: { model: string } };
  delta?: Record<string, unknown>;
  usage?: object;
  incomplete?: boolean;
}

type ReplyOf<Event> = Extract<Event, { type: 'message_start'; message: AnthropicReply }>['message'];

class AnthropicAssembler implements Assembler<AnthropicReply> {
  ended = false;
  readonly withdrawn = new Set<ToolCall>();
  readonly #withdrawnIds = new Set<unknown>();
  readonly #byIndex = new Map<number, Draft>();
  #drafts: Draft[] = [];
  #message: NonNullable<AnthropicEvent['message']> = { content: [] };
  /** The calls given from `#drafts`, and those given before the message started over. */
  #given: Block[] = [];
  readonly #abandoned: Block[] = [];
  /** The calls given and not withdrawn. */
  #standing: ToolCall[] = [];
  #passed = 0;
  #mayStartOver = false;

  add(event: AnthropicEvent): ToolCall[] {
    const error = providerError(event);
    if (error) throw error;
    // The API may add event types, so only another provider's are refused.
    if (typeof event?.type !== 'string' || event.type.startsWith('response.')) {
      throw wrongReply('anthropic', event, 'message events');
    }
    const draft = this.#byIndex.get(event.index);
    if (event.type === 'message_start') {
      this.#startMessage(event.message!);
    } else if (event.type === 'content_block_start') {
      this.#startBlock(event);
    } else if (event.type === 'content_block_delta' && draft) {
      addDelta(draft, event.delta!);
    } else if (event.type === 'content_block_stop' && draft?.state === 'open') {
      draft.state = event.incomplete ? 'left_out' : 'done';
    } else if (event.type === 'message_delta') {
      Object.assign(this.#message, event.delta, { usage: { ...this.#message.usage, ...withoutNulls(event.usage) } });
    }
    this.ended ||= event.type === 'message_stop' || (event.type === 'message_delta' && !!event.delta?.stop_reason);
    return /^content_block_(start|stop)$/.test(event.type) ? this.#takeCertain() : [];
  }

  reply(): AnthropicReply {
    const reason = this.ended ? (this.#message.stop_reason ?? undefined) : null;
    const last = this.#drafts.at(-1);
    const finished = this.#drafts.filter(isKept).map((draft) => finish(draft, isCutOff(reason) && draft === last));
    // A call made from the server's code execution comes whole in `message_start`.
    const content = last ? finished.map(([block]) => block) : this.#message.content;
    const message = { type: 'message', role: 'assistant', ...this.#message, stop_reason: reason, content };
    if (last?.state === 'left_out') message.incomplete_content = [toIncomplete(last)];
    if (this.#abandoned.length) message.abandoned_calls = this.#abandoned;
    for (const [index, [, text]] of finished.entries()) if (text) (message.exact_inputs ??= {})[index] = text;
    return message;
  }

  /** Some gateways send this event twice. Others retry a broken request, and go on with the new message. */
  #startMessage(message: NonNullable<AnthropicEvent['message']>): void {
    if (this.#drafts.length && message.id === this.#message.id) {
      this.#mayStartOver = true;
      return;
    }
    if (this.ended) throw new Error('The stream has a second message after the end of the first');
    this.#startOver();
    // Copied, because the SDK's `messages.stream()` goes on writing into this object.
    this.#message = { ...message, content: [...message.content] };
  }

  #startBlock({ index, content_block: given }: AnthropicEvent): void {
    if (this.#mayStartOver && this.#byIndex.has(index)) this.#startOver();
    this.#mayStartOver = false;
    const replaced = this.#byIndex.get(index);
    if (replaced?.state === 'open') replaced.state = 'left_out';
    if (given!.type === 'fallback') {
      this.#withdraw();
      this.#message.model = given!.to?.model ?? this.#message.model;
    }
    const draft: Draft = { block: structuredClone({ ...given! }), json: new ArgumentText(), state: 'open' };
    // Under the id of a withdrawn call, the pool would give it that call's answer.
    if (isCall(draft.block) && this.#withdrawnIds.has(draft.block.id)) draft.block.id = '';
    this.#drafts.push(draft);
    this.#byIndex.set(index, draft);
  }

  #startOver(): void {
    this.#withdraw();
    for (const block of this.#given) this.#abandoned.push(block);
    this.#given = [];
    this.#drafts = [];
    this.#byIndex.clear();
    this.#passed = 0;
    this.ended = false;
  }

  /** Takes back every call so far. `pool.run` has started only the `readOnly` ones, and looks again at the rest. */
  #withdraw(): void {
    for (const call of this.#standing) {
      call.incomplete = true;
      this.withdrawn.add(call);
      this.#withdrawnIds.add(call.id);
    }
    this.#standing = [];
    this.#passed = this.#drafts.length;
  }

  /** A block also stops when it is cut off, so its JSON must be whole, or else another block must have followed. */
  #takeCertain(): ToolCall[] {
    const certain: ToolCall[] = [];
    for (let draft; (draft = this.#drafts[this.#passed]); this.#passed++) {
      if (!isCall(draft.block) || draft.state === 'left_out') continue;
      if (draft.state === 'open' || (draft === this.#drafts.at(-1) && !parseWhole(draft.json.join()))) break;
      const [block, exactInput] = finish(draft);
      this.#given.push(block);
      certain.push(toCall(block, exactInput));
      this.#standing.push(certain.at(-1)!);
    }
    return certain;
  }
}

export function stream<Event extends { type: string }>(
  chunks: Chunks<Event>,
): ReplyStream<[ReplyOf<Event>] extends [never] ? AnthropicReply : ReplyOf<Event>> {
  return assemble(chunks, new AnthropicAssembler(), calls) as ReplyStream<never>;
}
