import * as chat from './formats/openai-chat.js';

/** OpenAI's Chat Completions, and servers compatible with it. */
export const openaiChat = { declare: chat.declare, calls: chat.calls, messages: chat.messages };
