import { answers, calls, declare, ending, messages } from './reply.js';
import { stream } from './stream.js';

/** OpenAI's Responses API. */
export const openaiResponses = { declare, calls, ending, messages, answers, stream };
