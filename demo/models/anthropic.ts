import type Anthropic from '@anthropic-ai/sdk';
import { anthropic } from 'toolpool/anthropic';
import { briefing } from '../briefing.js';
import { converse, type Conversation } from './conversation.js';
import { clientOptions, type Endpoint } from './endpoint.js';
import { newHistory } from './history.js';
import type { Piece } from './pieces.js';

const history = newHistory<Anthropic.MessageParam>();
let lastOpening: unknown[] = [];

/** A thought is signed for its model and for all that came before it, and the API may refuse it once that changes. */
function dropStaleThoughts(model: string, system: string): void {
  const opening = [model, system, history[0]];
  if (opening.every((part, index) => part === lastOpening[index])) return;
  lastOpening = opening;
  for (const message of history) {
    if (Array.isArray(message.content)) message.content = message.content.filter(({ type }) => !isThought(type));
  }
}

const isThought = (blockType: string): boolean => blockType.endsWith('thinking');

function piecesOf(event: Anthropic.RawMessageStreamEvent): Piece[] {
  if (event.type === 'content_block_start' && isThought(event.content_block.type)) {
    return [{ kind: 'thought', text: '' }];
  }
  if (event.type !== 'content_block_delta') return [];
  if (event.delta.type === 'thinking_delta') return [{ kind: 'thought', text: event.delta.thinking }];
  return event.delta.type === 'text_delta' ? [{ kind: 'text', text: event.delta.text }] : [];
}

export function claude(endpoint: Endpoint): Conversation {
  const { model } = endpoint;
  return converse<Anthropic.MessageParam, Anthropic.RawMessageStreamEvent, Anthropic.Message>(
    {
      format: anthropic,
      async request(messages, tools, signal) {
        const { default: Client } = await import('@anthropic-ai/sdk');
        const system = await briefing(signal);
        dropStaleThoughts(model, system);
        return new Client(clientOptions(endpoint)).messages.create(
          { model, system, messages, tools: anthropic.declare(tools), max_tokens: 4_096, stream: true },
          { signal },
        );
      },
      piecesOf,
      answerTo: (callId, messages) =>
        messages
          .flatMap(({ content }) => (typeof content === 'string' ? [] : content))
          .find((block) => block.type === 'tool_result' && block.tool_use_id === callId),
    },
    history,
  );
}
