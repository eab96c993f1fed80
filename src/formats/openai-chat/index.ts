import { answers, calls, declare, ending, messages } from './reply.js';
import { stream } from './stream.js';

/** OpenAI's Chat Completions, and servers compatible with it. */
export const openaiChat = { declare, calls, ending, messages, answers, stream };
