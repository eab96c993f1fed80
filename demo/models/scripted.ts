// Not a language model: it plays `scenarios.ts` as a Chat Completions stream. Its calls really run.
import type { ScriptedCall } from '../commands.js';
import { stepsFor } from '../scenarios.js';
import { chatWire, type ChatChunk, type ChatMessage, type ChatReply } from './chat-wire.js';
import { converse } from './conversation.js';

const WORD_MS = 12;
const QUOTE_CHARS = 600;

type Choice = ChatChunk['choices'][number];

/** The answers to the last calls that were made, for this message of the user's or the one before. */
function lastAnswers(history: ChatMessage[]): { id: string; content: string }[] {
  const turn = history.findLastIndex((message) => message.role === 'assistant' && message.tool_calls);
  if (history.slice(turn).filter(({ role }) => role === 'user').length > 1) return [];
  return history
    .slice(turn + 1)
    .flatMap((message) => (message.role === 'tool' ? { id: message.tool_call_id, content: `${message.content}` } : []));
}

/** As a Markdown code block, whose fence is longer than any in the result. */
function quoted({ id, content }: { id: string; content: string }): string {
  const shown = content.length > QUOTE_CHARS ? `${content.slice(0, QUOTE_CHARS)}…` : content;
  const fence = '`'.repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `\n\n${fence}\n${id}: ${shown.trimEnd()}\n${fence}`;
}

function chunk(delta: Choice['delta'], reason: Choice['finish_reason'] = null): ChatChunk {
  const choices = [{ index: 0, delta, finish_reason: reason }];
  return { id: 'scripted', object: 'chat.completion.chunk', created: 0, model: 'scripted', choices };
}

let lastId = 0;

function callChunk({ name, args, id = `call_${++lastId}` }: ScriptedCall, index: number): ChatChunk {
  const called = { name, arguments: JSON.stringify(args) };
  return chunk({ tool_calls: [{ index, id: id ?? undefined, type: 'function', function: called }] });
}

async function* reply(history: ChatMessage[], signal: AbortSignal): AsyncIterable<ChatChunk> {
  const asked = history.findLastIndex(({ role }) => role === 'user');
  const repliesSince = history.slice(asked).filter(({ role }) => role === 'assistant').length;
  const answers = lastAnswers(history);
  const step = stepsFor(`${history[asked]!.content}`)[repliesSince]!;
  const { text, calls = [], quote } = step(answers.map(({ content }) => content));

  const pieces = [...text.split(/(?<= )/), ...(quote ? answers.map(quoted) : [])];
  for (const next of [...pieces.map((content) => chunk({ role: 'assistant', content })), ...calls.map(callChunk)]) {
    await new Promise((resolve) => setTimeout(resolve, WORD_MS));
    signal.throwIfAborted();
    yield next;
  }
  yield chunk({}, calls.length ? 'tool_calls' : 'stop');
}

export const scripted = converse<ChatMessage, ChatChunk, ChatReply>({
  ...chatWire,
  request: async (history, _tools, signal) => reply(history, signal),
});
