import { calls, declare, messages } from './reply.js';
import { stream } from './stream.js';

/** OpenAI's Responses API. */
export const openaiResponses = { declare, calls, messages, stream };
