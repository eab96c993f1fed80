import { calls, declare, messages } from './reply.js';
import { stream } from './stream.js';

/** OpenAI's Chat Completions, and servers compatible with it. */
export const openaiChat = { declare, calls, messages, stream };
