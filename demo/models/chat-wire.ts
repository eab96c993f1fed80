import type OpenAI from 'openai';
import { openaiChat } from 'toolpool/openai';

export type ChatMessage = OpenAI.ChatCompletionMessageParam;
export type ChatChunk = OpenAI.ChatCompletionChunk;
export type ChatReply = Awaited<ReturnType<typeof openaiChat.stream>['reply']>;

/** How to read Chat Completions, which the scripted model speaks too. */
export const chatWire = {
  format: openaiChat,
  textOf: (chunk: ChatChunk): string => chunk.choices?.[0]?.delta?.content ?? '',
  answerTo: (callId: string, messages: ChatMessage[]): unknown =>
    messages.find((message) => message.role === 'tool' && message.tool_call_id === callId),
};
