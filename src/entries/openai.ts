import { stream as streamChat } from '../formats/openai-chat-stream.js';
import * as chat from '../formats/openai-chat.js';
import { stream as streamResponse } from '../formats/openai-responses-stream.js';
import * as responses from '../formats/openai-responses.js';

/** OpenAI's Chat Completions, and servers compatible with it. */
export const openaiChat = { declare: chat.declare, calls: chat.calls, messages: chat.messages, stream: streamChat };

/** OpenAI's Responses API. */
export const openaiResponses = {
  declare: responses.declare,
  calls: responses.calls,
  messages: responses.messages,
  stream: streamResponse,
};

export { openaiRealtime } from '../channels/openai-realtime.js';
