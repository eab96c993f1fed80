import type { ToolCall } from '../shared/call.js';
import type { Declarable } from '../shared/declarable.js';
import { checkOptions, FLAG, isObject, isText } from '../shared/options.js';
import type { ObjectSchema } from '../shared/schema.js';
import { listOr, textOr, toProtocol, type Link, type Protocol } from './protocol.js';
import { Reactions } from './realtime-reactions.js';
import { Recent } from './recent.js';

const REMEMBERED_RESPONSES = 64;

type Fields = Record<string, unknown>;

/** One response's calls. */
interface Turn {
  running: Set<string>;
  /** Its calls are answered as cancelled, also those that are yet to come. */
  isInterrupted: boolean;
  /** The response has ended, in a way that leaves it to us to ask for the next. */
  wantsReaction: boolean;
}

const fieldsOf = (value: unknown): Fields => (isObject(value) ? value : {});
const isOutOfBand = (response: Fields): boolean => response.conversation_id === null;

class RealtimeReader {
  readonly #link: Link;
  readonly #cancelOnSpeech: boolean;
  readonly #turns = new Recent<Turn>(REMEMBERED_RESPONSES);
  readonly #reactions = new Reactions(() => this.#link.send({ type: 'response.create' }));

  constructor(link: Link, cancelOnSpeech: boolean) {
    this.#link = link;
    this.#cancelOnSpeech = cancelOnSpeech;
  }

  read(event: Fields): void {
    const item = fieldsOf(event.item);
    switch (event.type) {
      case 'response.created':
        return this.#onResponseCreated(fieldsOf(event.response));
      case 'response.output_item.done':
        return this.#start(this.#turn(event.response_id), item);
      case 'response.done':
        if (isObject(event.response)) this.#onResponseDone(event.response);
        return;
      // The second is the beta API's name for the first.
      case 'conversation.item.added':
      case 'conversation.item.created':
        if (item.type === 'function_call_output') this.#reactions.answerConfirmed(textOr(item.call_id));
        return;
      case 'input_audio_buffer.speech_started':
        return this.#onSpeechStarted();
      // No `speech_stopped` comes if the application ends the user's turn itself.
      case 'input_audio_buffer.speech_stopped':
      case 'input_audio_buffer.committed':
      case 'input_audio_buffer.cleared':
        return this.#reactions.speechEnded();
      case 'error':
        return this.#reactions.errorCame(fieldsOf(event.error).code);
    }
  }

  #onResponseCreated(response: Fields): void {
    // Known from here on, so that speech interrupts it even before its first call.
    this.#turn(response.id);
    this.#reactions.responseBegan(textOr(response.id), isOutOfBand(response));
  }

  #onResponseDone(response: Fields): void {
    const turn = this.#turn(response.id);
    const wasCutShort = response.status === 'cancelled' || response.status === 'failed';
    if (wasCutShort) this.#interrupt(turn);
    for (const item of listOr(response.output)) this.#start(turn, fieldsOf(item));
    // To ask for another would undo the application's own cancel, or repeat a failure without end.
    turn.wantsReaction ||= !wasCutShort || this.#reactions.isUserSpeaking;
    this.#reactions.responseEnded(textOr(response.id), isOutOfBand(response));
  }

  #onSpeechStarted(): void {
    this.#reactions.speechBegan();
    if (!this.#cancelOnSpeech) return;
    for (const turn of this.#turns.values()) turn.isInterrupted = true;
    this.#link.stopAll();
  }

  #turn(id: unknown): Turn {
    const key = textOr(id);
    if (!this.#turns.has(key)) this.#turns.set(key, { running: new Set(), isInterrupted: false, wantsReaction: false });
    return this.#turns.get(key)!;
  }

  #start(turn: Turn, item: Fields): void {
    const { call_id: id } = item;
    // `done` events also come for a call that was cut off.
    if (item.type !== 'function_call' || item.status !== 'completed' || !isText(id)) return;
    const started = this.#link.start(
      { id, name: textOr(item.name), arguments: item.arguments } as ToolCall,
      ({ content }) => ({
        type: 'conversation.item.create',
        item: { type: 'function_call_output', call_id: id, output: content },
      }),
      (message) => {
        this.#link.send(message);
        turn.running.delete(id);
        this.#reactions.answerSent(id, () => turn.wantsReaction && !turn.running.size);
      },
    );
    if (!started) return;
    turn.running.add(id);
    // The call is in the conversation, so it needs an answer. Stopped in the same tick, it never reaches its tool.
    if (turn.isInterrupted) this.#link.stop(id);
  }

  #interrupt(turn: Turn): void {
    turn.isInterrupted = true;
    for (const id of turn.running) this.#link.stop(id);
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
