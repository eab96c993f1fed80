import type { RunOptions } from 'toolpool';
import { runAgent, type Ending, type Model } from '../agent.js';
import { pool } from '../pool.js';
import { isTooLong, statusOf, TooLongError } from './errors.js';
import { halve, newHistory, type AnyMessage } from './history.js';
import { ThinkTags, type Piece } from './pieces.js';

/** A user's message, in the shape that every provider takes. */
export interface Prompt {
  role: 'user';
  content: string;
}

export interface ReplyListener {
  /** A chunk came. One with only a part of a call has no pieces. */
  add(pieces: Piece[]): void;
  /** The stream is over, though its calls may still be running. */
  end(): void;
}

export interface ListenOptions extends RunOptions {
  signal: AbortSignal;
  onRequest(): ReplyListener;
  /** A reply and its calls are over. `answers` has what was sent back for each `callId`. */
  onStep(answers: Map<string, unknown>): void;
}

/** Sends a user's message. Given the same object again, it goes on from where that turn broke off. */
export type Conversation = (prompt: Prompt, options: ListenOptions) => Promise<Ending>;

interface Readable<Message, Chunk> {
  piecesOf(chunk: Chunk): Piece[];
  answerTo(callId: string, messages: Message[]): unknown;
}

async function* shown<Chunk>(
  chunks: AsyncIterable<Chunk>,
  piecesOf: (chunk: Chunk) => Piece[],
  listener: ReplyListener,
): AsyncIterable<Chunk> {
  const tags = new ThinkTags();
  try {
    for await (const chunk of chunks) {
      listener.add(piecesOf(chunk).flatMap((piece) => tags.read(piece)));
      yield chunk;
    }
  } finally {
    listener.add(tags.flush());
    listener.end();
  }
}

/** Joins a model to a history, and hides its provider's types from the page. */
export function converse<Message extends AnyMessage, Chunk, Reply>(
  model: Model<Message, Chunk, Reply> & Readable<Message, Chunk>,
  history: Message[] = newHistory(),
): Conversation {
  const messages: AnyMessage[] = history;
  return async (prompt, options) => {
    if (!messages.includes(prompt)) messages.push(prompt);
    // A request cannot end on the model's own half-finished turn.
    else if (messages.at(-1)!.role === 'assistant') messages.push({ role: 'user', content: 'Go on.' });

    const request: typeof model.request = async (...given) => {
      const listener = options.onRequest();
      return shown(await model.request(...given), model.piecesOf, listener);
    };
    try {
      return await runAgent(pool, { format: model.format, request }, history, {
        ...options,
        onStep: (added, results) =>
          options.onStep(new Map(results.map(({ callId }) => [callId, model.answerTo(callId, added)]))),
      });
    } catch (error) {
      // What the endpoint refuses must leave the history, or every later request would be refused too.
      if (isTooLong(error)) throw new TooLongError(halve(history, prompt), error);
      if (messages.at(-1) === prompt && [400, 422].includes(statusOf(error)!)) messages.pop();
      throw error;
    }
  };
}
