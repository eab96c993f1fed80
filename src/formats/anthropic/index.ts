import { calls, declare, messages } from './reply.js';
import { stream } from './stream.js';

/** Anthropic's Messages API. */
export const anthropic = { declare, calls, messages, stream };
