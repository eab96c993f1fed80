import type { RunOptions } from 'toolpool';
import { runAgent, type Model } from '../agent.js';
import { pool } from '../pool.js';

export interface ListenOptions extends RunOptions {
  signal: AbortSignal;
  onText(text: string): void;
  /** The model's turn is over. `answers` has what was sent back for each `callId`. */
  onStep(answers: Map<string, unknown>): void;
}

/** Sends a user's message. Without one, goes on from where the conversation broke off. */
export type Conversation = (prompt: string | undefined, options: ListenOptions) => Promise<void>;

interface Inspectable<Message> {
  answerTo(callId: string, messages: Message[]): unknown;
}

/** Gives a model a history of its own, and hides its provider's types from the page. */
export function converse<Message extends { role: string }, Chunk, Reply>(
  model: Model<Message, Chunk, Reply> & Inspectable<Message>,
): Conversation {
  const history: Message[] = [];
  return (prompt, options) => {
    // A request cannot end on the model's own half-finished turn.
    const content = prompt ?? (history.at(-1)?.role === 'assistant' ? 'Go on.' : undefined);
    if (content) history.push({ role: 'user', content } as unknown as Message);
    return runAgent(pool, model, history, {
      ...options,
      onStep: (messages, results) =>
        options.onStep(new Map(results.map(({ callId }) => [callId, model.answerTo(callId, messages)]))),
    });
  };
}
