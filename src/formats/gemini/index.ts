import { declare } from '../../shared/gemini-wire.js';
import { answers, calls, ending, messages } from './reply.js';
import { stream } from './stream.js';

/** Gemini's `generateContent`, on the Gemini API and on Vertex. */
export const gemini = { declare, calls, ending, messages, answers, stream };
