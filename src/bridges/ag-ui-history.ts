// Keeps an AG-UI agent's messages fit to send: each call has arguments that parse, and one answer right after it.
import type { AbstractAgent, Message, ToolCall, ToolMessage } from '@ag-ui/client';
import type { ToolResult } from '../shared/call.js';
import { claimId } from '../shared/ids.js';
import { parseWhole } from '../shared/json.js';
import { isObject } from '../shared/options.js';
import { CANCELLED, MAY_HAVE_HAD_EFFECTS } from '../shared/wording.js';

export type Answer = Pick<ToolResult, 'status' | 'content' | 'images' | 'arguments'>;

export const PROGRESS = 'tool_progress';

export const callsIn = (messages: Message[]): ToolCall[] =>
  messages.flatMap((message) => (message.role === 'assistant' && message.toolCalls) || []);

export function openCalls(messages: Message[]): ToolCall[] {
  const answered = new Set(messages.flatMap((message) => (message.role === 'tool' ? message.toolCallId : [])));
  return callsIn(messages).filter(({ id }) => !answered.has(id));
}

/** Tells the agent's subscribers too. `setMessages` would copy the whole history, for every progress value. */
export function replaceMessages(agent: AbstractAgent, messages: Message[]): void {
  agent.messages = messages;
  agent.addMessages([]);
}

/** A server parses the arguments of earlier calls, and fails on text that is sloppy or cut off. */
function withLegalArguments(call: ToolCall, answer?: Answer): ToolCall {
  if (!answer || parseWhole(call.function.arguments)) return call;
  const repaired = isObject(answer.arguments) ? answer.arguments : {};
  return { ...call, function: { ...call.function, arguments: JSON.stringify(repaired) } };
}

function toMessage(id: string, toolCallId: string, { status, content, images }: Answer): ToolMessage {
  // A server may show `error` to its model, so it says no more than the content, which the hooks have passed.
  const message: ToolMessage = { id, role: 'tool', toolCallId, content, ...(status !== 'ok' && { error: content }) };
  if (!images) return message;
  const pictures = images.map(
    ({ mediaType, base64 }) =>
      ({ type: 'image', source: { type: 'data', mimeType: mediaType, value: base64 } }) as const,
  );
  return { ...message, content: [{ type: 'text', text: content }, ...pictures] };
}

/** Progress that is over, or a turn that was cut off before its first word, which providers refuse. */
function isLeftover(message: Message): boolean {
  if (message.role === 'activity') return message.activityType === PROGRESS;
  return message.role === 'assistant' && !message.content && !message.toolCalls?.length && !message.encryptedValue;
}

/** Puts each answer, given by its call's id, after the message that made the call. */
export function addAnswers(agent: AbstractAgent, answers: Map<string, Answer>): void {
  if (answers.size === 0 && !agent.messages.some(isLeftover)) return;
  const taken = new Set(agent.messages.map(({ id }) => id));
  const messages = agent.messages.flatMap((message): Message[] => {
    if (isLeftover(message)) return [];
    if (message.role !== 'assistant' || !message.toolCalls) return [message];
    const toolCalls = message.toolCalls.map((call) => withLegalArguments(call, answers.get(call.id)));
    const replies = toolCalls.flatMap(({ id }) => {
      const answer = answers.get(id);
      return answer ? toMessage(claimId(undefined, taken), id, answer) : [];
    });
    return [{ ...message, toolCalls }, ...replies];
  });
  replaceMessages(agent, messages);
}

/** Answers calls that will never be run. Nothing says how far they got, here or on the server. */
export function abandon(agent: AbstractAgent, calls: ToolCall[]): void {
  const content = CANCELLED.message + MAY_HAVE_HAD_EFFECTS;
  addAnswers(agent, new Map(calls.map(({ id }) => [id, { status: 'cancelled', content }])));
}

/** The open calls that an earlier page or run left behind. */
export function strandedCalls(messages: Message[], declared: Set<string>): ToolCall[] {
  // A server that spoke after a call of its own has that call's result, even if it never sent it.
  const lastSpoken = messages.findLastIndex((message) => message.role === 'assistant' && message.content);
  const passed = new Set(callsIn(messages.slice(0, Math.max(lastSpoken, 0))));
  return openCalls(messages).filter((call) => declared.has(call.function.name) || !passed.has(call));
}
