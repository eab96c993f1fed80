// A stand-in AG-UI server. It keeps no state, and refuses a history that the model behind a real one would refuse.
//
// The user's message is the script, as JSON. To tool results it answers `Saw: ` and their texts, joined by ` | `.
//   calls      `{ name, args, id, result, cut }`. With `result` it is the server's own; with `cut` it stops halfway.
//   end        `error`, `drop` or `stall` in place of finishing, or the run's outcome as an object.
//   snapshot   `{ before, after }`: messages to send around the history, as a snapshot.
//   forever    Makes the calls again after every answer.
//   old        Declares no protocol version, and takes only text from tools.
import { json } from 'node:stream/consumers';
import { RunAgentInputSchema } from '@ag-ui/core/schemas';
import { isObjectText, textOfArguments } from './arguments.mjs';

function refusalOf({ messages, resume }, { old }) {
  let open = new Set();
  for (const { role, content, toolCalls = [], toolCallId } of messages) {
    if (role === 'tool') {
      if (!open.delete(toolCallId)) return `The result for ${toolCallId} follows no open call`;
      if (!content) return 'A tool result is empty';
      if (old && typeof content !== 'string') return 'A tool result takes only text';
      continue;
    }
    if (open.size) return `These calls have no result: ${[...open]}`;
    if (role === 'activity') return 'An activity message is not for the server';
    if (role === 'assistant' && !content && !toolCalls.length) return 'An empty turn';
    if (!toolCalls.every((call) => isObjectText(call.function.arguments))) return 'Invalid tool call arguments';
    open = new Set(toolCalls.map(({ id }) => id));
  }
  if (open.size && !resume) return `These calls have no result: ${[...open]}`;
}

function* saying(messageId, delta) {
  yield { type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' };
  yield { type: 'TEXT_MESSAGE_CONTENT', messageId, delta };
  yield { type: 'TEXT_MESSAGE_END', messageId };
}

function* calling(parentMessageId, calls) {
  for (const [index, { name, args = {}, id, result, cut }] of calls.entries()) {
    const toolCallId = id ?? `${parentMessageId}_${index}`;
    const text = textOfArguments(args);
    yield { type: 'TOOL_CALL_START', toolCallId, toolCallName: name, parentMessageId };
    yield { type: 'TOOL_CALL_ARGS', toolCallId, delta: text.slice(0, -1) };
    if (cut) return;
    yield { type: 'TOOL_CALL_ARGS', toolCallId, delta: text.slice(-1) };
    yield { type: 'TOOL_CALL_END', toolCallId };
    if (result) yield { type: 'TOOL_CALL_RESULT', messageId: `${toolCallId}_result`, toolCallId, content: result };
  }
}

/** The run's events between its start and its end, and how it ends. */
function planFor({ messages, resume }, script, messageId) {
  const last = messages.at(-1);
  if (resume) {
    const pendingToolCallIds = last.toolCalls.map(({ id }) => id);
    return { events: [], end: { type: 'success', pendingToolCallIds } };
  }
  if (last.role === 'tool' && !script.forever) {
    const results = messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1);
    const texts = results.map(({ content }) => content[0].text ?? content);
    return { events: saying(messageId, `Saw: ${texts.join(' | ')}`) };
  }
  if (script.snapshot) {
    const { before, after } = script.snapshot;
    return { events: [{ type: 'MESSAGES_SNAPSHOT', messages: [...before, ...messages, ...after] }] };
  }
  if (script.calls) return { events: calling(messageId, script.calls), end: script.end };
  if (script.end) return { events: [{ type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' }], end: script.end };
  return { events: saying(messageId, `You said: ${last.content}`) };
}

export async function serveAgUi(server, request, response) {
  const body = await json(request);
  server.modelRequests.push({ body, headers: request.headers });
  const said = body.messages.findLast(({ role }) => role === 'user').content;
  const script = said.startsWith('{') ? JSON.parse(said) : {};
  const refusal = RunAgentInputSchema.safeParse(body).error?.message ?? refusalOf(body, script);
  if (refusal) {
    server.modelRefusals.push(refusal);
    return response.writeHead(400).end(refusal);
  }

  const run = { threadId: body.threadId, runId: body.runId };
  const { events, end } = planFor(body, script, `turn${server.modelRequests.length}`);
  const send = (event) => response.write(`data: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ type: 'RUN_STARTED', ...run, protocolVersion: script.old ? undefined : '1.0' });
  for (const event of events) send(event);
  if (end === 'stall') {
    response.on('close', () => (server.hits.push('hung-up'), server.events.emit('hit', 'hung-up')));
    return send({ type: 'CUSTOM', name: 'stalled', value: true });
  }
  if (end === 'error') send({ type: 'RUN_ERROR', message: 'The model is overloaded', code: 'overloaded' });
  else if (end !== 'drop') send({ type: 'RUN_FINISHED', ...run, outcome: end, result: end ? undefined : 'finished' });
  response.end();
}
