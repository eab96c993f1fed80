export { openaiRealtime } from '../channels/openai-realtime.js';
export { openaiChat } from '../formats/openai-chat/index.js';
export { openaiResponses } from '../formats/openai-responses/index.js';
