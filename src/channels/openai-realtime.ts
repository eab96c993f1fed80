import type { ToolCall } from '../shared/call.js';
import type { Declarable } from '../shared/declarable.js';
import { checkOptions, FLAG, isObject, isText } from '../shared/options.js';
import type { ObjectSchema } from '../shared/schema.js';
import { listOr, textOr, toProtocol, type Link, type Protocol } from './protocol.js';
import { Recent } from './recent.js';

const REMEMBERED_RESPONSES = 64;

/** One response's calls. */
interface Turn {
  phase: 'speaking' | 'done' | 'interrupted';
  /** Between its `response.created` and its `response.done`. */
  underWay?: boolean;
  running: Set<string>;
  /** It has answers that the model has not been asked to react to. */
  answered: boolean;
}

class RealtimeReader {
  readonly #link: Link;
  readonly #cancelOnSpeech: boolean;
  readonly #turns = new Recent<Turn>(REMEMBERED_RESPONSES);
  /** The server refuses `response.create` while a response is under way, or has been asked for. */
  #requested = false;
  /** We have asked since a response was last done, so a refusal may be ours. */
  #asked = false;
  #owed = false;

  constructor(link: Link, cancelOnSpeech: boolean) {
    this.#link = link;
    this.#cancelOnSpeech = cancelOnSpeech;
  }

  read({ type, response, response_id: responseId, item, error }: Record<string, unknown>): void {
    const { id, status, output } = isObject(response) ? response : ({} as Record<string, unknown>);
    if (type === 'response.created') {
      const turn = this.#turn(id);
      turn.underWay ??= true;
      this.#requested = false;
    } else if (type === 'response.output_item.done') {
      this.#start(this.#turn(responseId), item);
    } else if (type === 'response.done' && isObject(response)) {
      const turn = this.#turn(id);
      turn.underWay = this.#requested = this.#asked = false;
      if (status === 'cancelled' || status === 'failed') this.#interrupt(turn);
      for (const listed of listOr(output)) this.#start(turn, listed);
      if (turn.phase === 'speaking') turn.phase = 'done';
      this.#resume(turn);
    } else if (type === 'input_audio_buffer.speech_started' && this.#cancelOnSpeech) {
      for (const turn of this.#turns.values()) this.#interrupt(turn);
      this.#link.cancelAll();
      // The user's turn brings its own response.
      this.#owed = false;
    } else if (type === 'error') {
      this.#requested = false;
      // Our request met a response that the server had just started. It is made again when that one is done.
      this.#owed ||= isObject(error) && error.code === 'conversation_already_has_active_response' && this.#asked;
    }
  }

  #turn(id: unknown): Turn {
    const key = textOr(id);
    if (!this.#turns.has(key)) this.#turns.set(key, { phase: 'speaking', running: new Set(), answered: false });
    return this.#turns.get(key)!;
  }

  #start(turn: Turn, item: unknown): void {
    // `done` events also come for a call that was cut off.
    if (!isObject(item) || item.type !== 'function_call' || item.status !== 'completed') return;
    const { call_id: id } = item;
    if (!isText(id) || turn.phase === 'interrupted') return;
    const started = this.#link.start(
      { id, name: textOr(item.name), arguments: item.arguments } as ToolCall,
      ({ content }) => ({
        type: 'conversation.item.create',
        item: { type: 'function_call_output', call_id: id, output: content },
      }),
      () => {
        turn.running.delete(id);
        turn.answered = true;
        this.#resume(turn);
      },
    );
    if (started) turn.running.add(id);
  }

  #interrupt(turn: Turn): void {
    turn.phase = 'interrupted';
    for (const id of turn.running) this.#link.cancel(id);
  }

  #resume(turn: Turn): void {
    if (turn.phase === 'done' && turn.answered && !turn.running.size) {
      turn.answered = false;
      this.#owed = true;
    }
    if (!this.#owed || this.#requested || [...this.#turns.values()].some(({ underWay }) => underWay)) return;
    this.#owed = false;
    this.#requested = this.#asked = true;
    this.#link.send({ type: 'response.create' });
  }
}

/** OpenAI's Realtime API. With `cancelOnSpeech: false`, calls go on running when the user speaks. */
export function openaiRealtime(options: { cancelOnSpeech?: boolean } = {}): Protocol {
  checkOptions(options, { cancelOnSpeech: FLAG });
  return toProtocol({
    open(link) {
      const reader = new RealtimeReader(link, options.cancelOnSpeech ?? true);
      return (message) => reader.read(message);
    },
  });
}

/** The `tools` of a session. */
openaiRealtime.declare = function declare(
  tools: readonly Declarable[],
): { type: 'function'; name: string; description: string; parameters: ObjectSchema }[] {
  return tools.map(({ name, description, inputSchema }) => ({
    type: 'function',
    name,
    description,
    parameters: inputSchema,
  }));
};
