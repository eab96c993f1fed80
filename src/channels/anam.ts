import type { ToolCall, ToolResult } from '../shared/call.js';
import type { Declarable } from '../shared/declarable.js';
import { check, isObject, isText } from '../shared/options.js';
import type { ObjectSchema } from '../shared/schema.js';
import { textOr, toProtocol, type Protocol } from './protocol.js';

const MAX_ENGINE_SECONDS = 600;
// The engine's clock also counts the network, a worker's start and a short queue.
const MARGIN_SECONDS = 2;
export const LONGEST_CALL_MS = (MAX_ENGINE_SECONDS - MARGIN_SECONDS) * 1_000;

interface AnamTool {
  type: 'client';
  name: string;
  description: string;
  parameters: ObjectSchema;
  awaitResult: boolean;
  toolTimeoutSeconds: number;
}

/** `started` is the data of the engine's event, whose correlation fields go back unchanged. */
export function toolResult(started: Record<string, unknown>, { status, content }: ToolResult): object {
  const { session_id, tool_call_id, user_action_correlation_id, timestamp_user_action } = started;
  const correlation = { session_id, tool_call_id, user_action_correlation_id, timestamp_user_action };
  return { message_type: 'tool_result', ...correlation, [status === 'ok' ? 'result' : 'error']: content };
}

/** Anam's client tools, over the data channel of one session. */
export function anam({ sessionId }: { sessionId: string }): Protocol {
  check('sessionId', sessionId, ['a session id', isText]);
  return toProtocol({
    longestCallMs: LONGEST_CALL_MS,
    open: (link) => (message) => {
      const { messageType, data } = message;
      if (!isObject(data) || data.session_id !== sessionId || !isText(data.tool_call_id)) return;
      // A completion changes nothing: a fire-and-forget tool may still be running.
      if (messageType === 'toolCallFailed') link.cancel(data.tool_call_id);
      if (messageType !== 'toolCallStarted' || data.tool_type !== 'client') return;
      const call = { id: data.tool_call_id, name: textOr(data.tool_name), arguments: data.arguments } as ToolCall;
      link.start(call, (result) => toolResult(data, result));
    },
  });
}

/** The `tools` of a persona. `awaitResult` is for all tools, or by name; a tool that is not named is awaited. */
anam.declare = function declare(
  tools: readonly (Declarable & { timeoutMs: number })[],
  { awaitResult = true }: { awaitResult?: boolean | Record<string, boolean> } = {},
): AnamTool[] {
  check('awaitResult', awaitResult, [
    'true, false or { name: boolean }',
    (value) => isObject(value) || value === !!value,
  ]);
  return tools.map(({ name, description, inputSchema, timeoutMs }) => ({
    type: 'client',
    name,
    description,
    parameters: inputSchema,
    awaitResult: typeof awaitResult === 'boolean' ? awaitResult : awaitResult[name] !== false,
    toolTimeoutSeconds: Math.min(Math.ceil(timeoutMs / 1_000) + MARGIN_SECONDS, MAX_ENGINE_SECONDS),
  }));
};
