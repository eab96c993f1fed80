import { stream } from '../formats/gemini-stream.js';
import { calls, declare, messages } from '../formats/gemini.js';

/** Gemini's `generateContent`, on the Gemini API and on Vertex. */
export const gemini = { declare, calls, messages, stream };

export { geminiLive } from '../channels/gemini-live.js';
