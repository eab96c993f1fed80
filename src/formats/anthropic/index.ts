import { answers, calls, declare, ending, messages } from './reply.js';
import { stream } from './stream.js';

/** Anthropic's Messages API. */
export const anthropic = { declare, calls, ending, messages, answers, stream };
