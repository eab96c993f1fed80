import type OpenAI from 'openai';
import { openaiChat } from 'toolpool/openai';
import type { Piece } from './pieces.js';

export type ChatMessage = OpenAI.ChatCompletionMessageParam;
export type ChatChunk = OpenAI.ChatCompletionChunk;
export type ChatReply = Awaited<ReturnType<typeof openaiChat.stream>['reply']>;

/** Compatible servers send content as text, or as a list of parts with more parts inside a `thinking` one. */
function piecesIn(content: unknown, kind: Piece['kind']): Piece[] {
  if (typeof content === 'string') return content ? [{ kind, text: content }] : [];
  if (!Array.isArray(content)) return [];
  return content.flatMap((part) => [
    ...piecesIn(part?.thinking, 'thought'),
    ...piecesIn(part?.text ?? part?.refusal, kind),
  ]);
}

function piecesOf(chunk: ChatChunk): Piece[] {
  const delta: Record<string, unknown> = { ...chunk?.choices?.[0]?.delta };
  return [
    // Some servers send the same thought under both names.
    ...piecesIn(delta.reasoning_content || delta.reasoning, 'thought'),
    ...piecesIn(delta.content, 'text'),
    ...piecesIn(delta.refusal, 'text'),
  ];
}

/** How to read Chat Completions, which the scripted model speaks too. */
export const chatWire = {
  format: openaiChat,
  piecesOf,
  answerTo: (callId: string, messages: ChatMessage[]): unknown =>
    messages.find((message) => message.role === 'tool' && message.tool_call_id === callId),
};
