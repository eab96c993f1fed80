import { stream } from '../formats/anthropic-stream.js';
import { calls, declare, messages } from '../formats/anthropic.js';

/** Anthropic's Messages API. */
export const anthropic = { declare, calls, messages, stream };
