import type { ToolCall } from '../../shared/call.js';
import { ArgumentText } from '../argument-text.js';
import type { Item } from './item.js';
import { calls, isClientCall, isUnready, toCall, type ResponsesReply } from './reply.js';
import { assemble, type Assembler, type Chunks, type ReplyStream } from '../stream.js';
import { providerError, wrongReply } from '../wrong-reply.js';

interface ResponsesEvent {
  type: string;
  response?: ResponsesReply;
  output_index?: number;
  item_id?: string;
  item?: Item;
  delta?: string;
  arguments?: string;
}

interface Draft {
  item: Item;
  done: boolean;
  /** Its deltas, in case its `done` event never comes. */
  text: string;
  args: ArgumentText;
}

type ReplyOf<Event> = Extract<Event, { response: ResponsesReply }>['response'];

const lacksArguments = ({ type, arguments: text }: Item): boolean =>
  type === 'function_call' && (!text || text === '{}');

/** Some gateways stream a call's arguments, and then finish its item without them. */
const withArguments = (item: Item, draft?: Draft): Item =>
  draft && lacksArguments(item) && !draft.args.isBlank ? { ...item, arguments: draft.args.join() } : item;

/** What can be sent back of an item that never finished. */
function salvage({ item, text, args }: Draft): object[] {
  if (item.type === 'message') {
    return text ? [{ ...item, status: 'incomplete', content: [{ type: 'output_text', text, annotations: [] }] }] : [];
  }
  if (item.type === 'function_call') return [{ ...item, arguments: args.join(), status: 'incomplete' }];
  return item.type === 'custom_tool_call' ? [{ ...item, input: text }] : [];
}

class ResponsesAssembler implements Assembler<ResponsesReply> {
  ended = false;
  readonly #drafts: Draft[] = [];
  readonly #byKey = new Map<number | string | undefined, Draft>();
  #response?: ResponsesReply;
  #passed = 0;

  add(event: ResponsesEvent): ToolCall[] {
    const error = providerError(event) ?? providerError(event?.response);
    if (error) throw error;
    if (!/^(response\.|keepalive$|ping$)/.test(event?.type))
      throw wrongReply('openaiResponses', event, 'response events');
    const { type, response, item, delta } = event;
    if (type === 'response.failed') throw new Error('The provider ended the stream with an error');
    this.#response = response ?? this.#response;
    if (type === 'response.completed' || type === 'response.incomplete') {
      this.ended = true;
      // The event is believed over a status that was never updated.
      if (this.#response && isUnready(this.#response))
        this.#response = { ...this.#response, status: type.split('.')[1] };
    }

    // llama.cpp sends no index, and finishes its items together at the end. Its deltas name a call by its `call_id`.
    const key = event.output_index ?? event.item_id ?? item?.id ?? item?.call_id;
    let draft = key === undefined ? this.#drafts.at(-1) : this.#byKey.get(key);
    if (item && type.startsWith('response.output_item.')) {
      // Some gateways number every item 0.
      const isAnother = draft?.done && (item.call_id !== draft.item.call_id || item.type !== draft.item.type);
      if (!draft || isAnother) this.#drafts.push((draft = { item, done: false, text: '', args: new ArgumentText() }));
      draft.done = type.endsWith('.done');
      draft.item = draft.done ? withArguments(item, draft) : item;
      this.#byKey.set(key, draft);
    } else if (type === 'response.function_call_arguments.delta') {
      draft?.args.add(delta ?? '');
    } else if (type === 'response.function_call_arguments.done') {
      if (draft?.args.isBlank) draft.args.add(event.arguments ?? '');
    } else if (draft && /(output_text|custom_tool_call_input)\.delta$/.test(type)) {
      draft.text += delta;
    }
    return this.#takeCertain();
  }

  reply(): ResponsesReply {
    const response = this.#response;
    if (this.ended && response?.output?.length) {
      const byCallId = new Map(this.#drafts.map((draft) => [draft.item.call_id, draft]));
      const draftOf = ({ call_id: id }: Item, index: number): Draft | undefined =>
        this.#drafts[index]?.item.call_id === id ? this.#drafts[index] : byCallId.get(id);
      return { ...response, output: response.output.map((item, index) => withArguments(item, draftOf(item, index))) };
    }
    const output = this.#drafts.flatMap((draft) => (draft.done ? [draft.item] : salvage(draft))) as Item[];
    return { ...response, status: this.ended ? response?.status : 'incomplete', error: null, output };
  }

  #takeCertain(): ToolCall[] {
    const certain: ToolCall[] = [];
    for (; this.#passed < this.#drafts.length; this.#passed++) {
      const { item, done } = this.#drafts[this.#passed]!;
      if (!isClientCall(item)) continue;
      // `done` also comes for a call that was cut off. One with no status is whole if another item followed it.
      const isWhole = item.status ? item.status === 'completed' : this.#passed < this.#drafts.length - 1;
      // A shell call that names no environment may yet be answered by the server.
      if (!done || !isWhole || (item.type === 'shell_call' && !item.environment)) break;
      // Its real arguments may yet follow.
      if (lacksArguments(item)) break;
      certain.push(toCall(item));
    }
    return certain;
  }
}

export function stream<Event extends { type: string }>(
  chunks: Chunks<Event>,
): ReplyStream<[ReplyOf<Event>] extends [never] ? ResponsesReply : ReplyOf<Event>> {
  return assemble(chunks, new ResponsesAssembler(), calls) as ReplyStream<never>;
}
