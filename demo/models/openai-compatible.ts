import { openaiChat } from 'toolpool/openai';
import { chatWire, type ChatChunk, type ChatMessage, type ChatReply } from './chat-wire.js';
import { converse, type Conversation } from './conversation.js';
import { clientOptions, type Endpoint } from './endpoint.js';

export function openaiCompatible(endpoint: () => Endpoint): Conversation {
  return converse<ChatMessage, ChatChunk, ChatReply>({
    ...chatWire,
    async request(messages, tools, signal) {
      const { default: OpenAI } = await import('openai');
      const { model, url } = endpoint();
      const client = new OpenAI({ ...clientOptions(endpoint()), baseURL: url.replace(/\/chat\/completions\/?$/, '') });
      return client.chat.completions.create(
        { model, messages, tools: openaiChat.declare(tools), stream: true },
        { signal },
      );
    },
  });
}
