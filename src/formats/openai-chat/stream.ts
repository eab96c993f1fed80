import type { ToolCall } from '../../shared/call.js';
import { isObject, isText } from '../../shared/options.js';
import { calls, CUT_OFF, toCall, type ChatToolCall } from './reply.js';
import { assemble, parseWhole, type Assembler, type Chunks, type ReplyStream } from '../stream.js';
import { providerError, wrongReply } from '../wrong-reply.js';

interface CallDelta extends ChatToolCall {
  index?: number | null;
  type?: string | null;
}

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

interface Draft {
  id: string;
  name: string;
  text: string;
  custom: boolean;
  /** Its name came again after its arguments, as the head of another call does. */
  renamed?: boolean;
  /** Such as Gemini's `extra_content`, which holds its thought signature. */
  extra: Record<string, unknown>;
}

function toStreamed({ id, name, text, custom, extra }: Draft): StreamedCall {
  return custom
    ? { ...extra, id, type: 'custom', custom: { name, input: text } }
    : { ...extra, id, type: 'function', function: { name, arguments: text } };
}

/** Text and lists grow, objects merge, and a null or a label such as an id changes nothing that is there. */
function mergeDelta(into: Record<string, unknown>, delta: object): void {
  for (const [field, value] of Object.entries(delta)) {
    const before = Object.hasOwn(into, field) ? into[field] : undefined;
    if (value === null || value === undefined || field === '__proto__') continue;
    if (typeof before === 'string' && typeof value === 'string') {
      if (!/^(role|id|type|channel|format|thought_signature)$/.test(field)) into[field] = before + value;
    } else if (Array.isArray(before) && Array.isArray(value)) before.push(...value);
    else if (isObject(before) && isObject(value)) mergeDelta(before, value);
    else if (Array.isArray(before) && typeof value === 'string') {
      // Mistral streams its reasoning as content parts, and then its answer as plain text.
      if (value) before.push({ type: 'text', text: value });
    } else into[field] = structuredClone(value);
  }
}

class ChatAssembler implements Assembler<StreamedChatReply> {
  readonly #head: Record<string, unknown> = {};
  readonly #message: Record<string, unknown> = {};
  readonly #drafts: Draft[] = [];
  readonly #byIndex = new Map<number, Draft>();
  #reason?: string;
  #given = 0;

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
    const count = this.#drafts.length;
    mergeDelta(this.#message, delta);
    for (const callDelta of deltas ?? []) this.#addToCall(callDelta);
    if (choice?.finish_reason === 'error') throw new Error('The provider ended the stream with an error');
    this.#reason = choice?.finish_reason || this.#reason;
    return choice?.finish_reason || this.#drafts.length > count ? this.#takeCertain() : [];
  }

  reply(): StreamedChatReply {
    const made = this.#drafts.filter(({ name }) => name || this.ended).map(toStreamed);
    const message = {
      role: 'assistant' as const,
      content: null,
      ...this.#message,
      ...(made.length && { tool_calls: made }),
    };
    const head: object = { ...this.#head, object: 'chat.completion' };
    return { ...head, choices: [{ index: 0, finish_reason: this.#reason ?? 'interrupted', message }] };
  }

  #addToCall({ index, id, type: _type, function: called, custom, ...extra }: CallDelta): void {
    const name = (custom ?? called)?.name;
    const given = custom ? custom.input : called?.arguments;
    const text = isObject(given) ? JSON.stringify(given) : typeof given === 'string' ? given : '';
    let draft = typeof index === 'number' ? this.#byIndex.get(index) : this.#drafts.at(-1);
    // Servers number every call 0, or not at all, and send blank ids, so a new call has several tells.
    const hasOtherId = isText(id) && isText(draft?.id) && id !== draft.id;
    if (draft?.text && name === draft.name) draft.renamed = true;
    const repeats = draft?.renamed && text.startsWith('{') && parseWhole(draft.text);
    const restarts = repeats || (isText(name) && draft?.name && name !== draft.name);
    if (!draft || hasOtherId || restarts) {
      if (!id && !name && !text) return;
      draft = { id: '', name: repeats ? draft!.name : '', text: '', custom: !!custom, extra: {} };
      this.#drafts.push(draft);
      if (typeof index === 'number') this.#byIndex.set(index, draft);
    }
    if (isText(id)) draft.id = id;
    if (isText(name)) draft.name = name;
    draft.custom ||= !!custom;
    draft.text += text;
    mergeDelta(draft.extra, extra);
  }

  /** The wire has no end-of-call event. A call is certain once its JSON is whole and something has followed it. */
  #takeCertain(): ToolCall[] {
    const endedWell = this.#reason && !CUT_OFF.test(this.#reason);
    const certain: ToolCall[] = [];
    while (this.#given < this.#drafts.length - (endedWell ? 0 : 1)) {
      const draft = this.#drafts[this.#given]!;
      if (draft.custom || !draft.name || !parseWhole(draft.text)) break;
      certain.push(toCall(toStreamed(draft)));
      this.#given++;
    }
    return certain;
  }
}

export function stream(chunks: Chunks<ChatChunk>): ReplyStream<StreamedChatReply> {
  return assemble(chunks, new ChatAssembler(), calls);
}
