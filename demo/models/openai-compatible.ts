import { openaiChat } from 'toolpool/openai';
import { briefing } from '../briefing.js';
import { chatWire, type ChatChunk, type ChatMessage, type ChatReply } from './chat-wire.js';
import { converse, type Conversation } from './conversation.js';
import { clientOptions, type Endpoint } from './endpoint.js';
import { newHistory } from './history.js';

const history = newHistory<ChatMessage>();

export function openaiCompatible(endpoint: Endpoint): Conversation {
  return converse<ChatMessage, ChatChunk, ChatReply>(
    {
      ...chatWire,
      async request(said, tools, signal) {
        const { default: OpenAI } = await import('openai');
        const messages: ChatMessage[] = [{ role: 'system', content: await briefing(signal) }, ...said];
        return new OpenAI(clientOptions(endpoint)).chat.completions.create(
          { model: endpoint.model, messages, tools: openaiChat.declare(tools), stream: true },
          { signal },
        );
      },
    },
    history,
  );
}
