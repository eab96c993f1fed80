export { geminiLive } from '../channels/gemini-live.js';
export { gemini } from '../formats/gemini/index.js';
