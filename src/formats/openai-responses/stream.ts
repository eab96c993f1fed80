import type { ToolCall } from '../../shared/call.js';
import type { Item } from './item.js';
import { calls, isClientCall, toCall, type ResponsesReply } from './reply.js';
import { assemble, type Assembler, type Chunks, type ReplyStream } from '../stream.js';
import { providerError, wrongReply } from '../wrong-reply.js';

interface ResponsesEvent {
  type: string;
  response?: ResponsesReply;
  output_index?: number;
  item?: Item;
  delta?: string;
}

interface Draft {
  item: Item;
  done: boolean;
  /** Its deltas, in case its `done` event never comes. */
  text: string;
}

type ReplyOf<Event> = Extract<Event, { response: ResponsesReply }>['response'];

/** What can be sent back of an item that never finished. */
function salvage({ item, text }: Draft): object[] {
  if (item.type === 'message') {
    return text ? [{ ...item, status: 'incomplete', content: [{ type: 'output_text', text, annotations: [] }] }] : [];
  }
  if (item.type === 'function_call') return [{ ...item, arguments: text, status: 'incomplete' }];
  return item.type === 'custom_tool_call' ? [{ ...item, input: text }] : [];
}

class ResponsesAssembler implements Assembler<ResponsesReply> {
  ended = false;
  readonly #drafts: Draft[] = [];
  readonly #byIndex = new Map<number | undefined, Draft>();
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
    this.ended ||= type === 'response.completed' || type === 'response.incomplete';

    let draft = this.#byIndex.get(event.output_index);
    if (item && type.startsWith('response.output_item.')) {
      if (!draft) this.#drafts.push((draft = { item, done: false, text: '' }));
      this.#byIndex.set(event.output_index, Object.assign(draft, { item, done: type.endsWith('.done') }));
    } else if (draft && /(output_text|function_call_arguments|custom_tool_call_input)\.delta$/.test(type)) {
      draft.text += delta;
    }
    return this.#takeCertain();
  }

  reply(): ResponsesReply {
    const response = this.#response;
    if (this.ended && response?.output?.length) return response;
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
