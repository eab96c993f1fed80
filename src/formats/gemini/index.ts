import { declare } from '../../shared/gemini-wire.js';
import { calls, messages } from './reply.js';
import { stream } from './stream.js';

/** Gemini's `generateContent`, on the Gemini API and on Vertex. */
export const gemini = { declare, calls, messages, stream };
