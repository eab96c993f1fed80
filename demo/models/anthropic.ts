import type Anthropic from '@anthropic-ai/sdk';
import { anthropic } from 'toolpool/anthropic';
import { converse, type Conversation } from './conversation.js';
import { clientOptions, type Endpoint } from './endpoint.js';

export function claude(endpoint: () => Endpoint): Conversation {
  return converse<Anthropic.MessageParam, Anthropic.RawMessageStreamEvent, Anthropic.Message>({
    format: anthropic,
    async request(messages, tools, signal) {
      const { default: Client } = await import('@anthropic-ai/sdk');
      const { model, url } = endpoint();
      const client = new Client({ ...clientOptions(endpoint()), baseURL: url.replace(/\/v1(\/messages)?\/?$/, '') });
      return client.messages.create(
        { model, messages, tools: anthropic.declare(tools), max_tokens: 4_096, stream: true },
        { signal },
      );
    },
    textOf: (event) =>
      event.type === 'content_block_delta' && event.delta.type === 'text_delta' ? event.delta.text : '',
    answerTo: (callId, messages) =>
      messages
        .flatMap(({ content }) => (typeof content === 'string' ? [] : content))
        .find((block) => block.type === 'tool_result' && block.tool_use_id === callId),
  });
}
