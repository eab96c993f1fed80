import { isObjectText, textOfArguments } from './arguments.mjs';

export const TOO_LONG = {
  code: 'context_length_exceeded',
  message: "This model's maximum context length is 8192 tokens. Please reduce the length of the messages.",
};

function refusalOfCall({ function: called, custom }) {
  if (!/^[\w-]{1,64}$/.test((called ?? custom).name)) return "A tool call's name does not match the pattern";
  if (called && !isObjectText(called.arguments)) return 'Invalid tool call arguments';
  if (called && 'parsed_arguments' in called) return "Unknown parameter: 'parsed_arguments'";
}

export function read({ messages }) {
  let open = new Set();
  for (const message of [...messages, { role: 'end' }]) {
    if (message.role === 'tool') {
      if (!open.delete(message.tool_call_id)) return { refusal: "A 'tool' message answers no preceding 'tool_calls'" };
      if (typeof message.content !== 'string') return { refusal: "A 'tool' message takes only text" };
      continue;
    }
    if (open.size) return { refusal: `These tool_call_ids did not have response messages: ${[...open]}` };
    const ids = message.tool_calls?.map((call) => call.id) ?? [];
    open = new Set(ids);
    if (message.tool_calls && !ids.length) return { refusal: "'tool_calls' is an empty array" };
    if (ids.length > 128) return { refusal: "Invalid 'tool_calls': array too long" };
    if (open.size < ids.length || !ids.every(Boolean)) return { refusal: 'A tool call id is blank or repeated' };
    const refusal = message.tool_calls?.map(refusalOfCall).find(Boolean);
    if (refusal) return { refusal };
    if ('parsed' in message) return { refusal: "Unknown parameter: 'parsed'" };
    if (message.role === 'assistant' && !ids.length && !message.content) return { refusal: 'An empty turn' };
  }
  const last = messages.slice(messages.findLastIndex((message) => message.role !== 'tool') + 1);
  const { content } = messages.at(-1);
  const turn = messages.filter((message) => message.role === 'assistant').length;
  return { turn, results: last.map((message) => message.content), userText: content[0]?.text ?? content };
}

const HEAD = { id: 'chatcmpl-1', created: 1, model: 'stand-in' };
const reasonFor = (calls) => (calls.length ? 'tool_calls' : 'stop');

export function whole({ text, calls }) {
  const message = { role: 'assistant', content: text, refusal: null };
  if (calls.length) {
    message.tool_calls = calls.map(({ id, name, args }) => ({
      id,
      type: 'function',
      function: { name, arguments: textOfArguments(args) },
    }));
  }
  return { ...HEAD, object: 'chat.completion', choices: [{ index: 0, message, finish_reason: reasonFor(calls) }] };
}

export function* events({ text, calls, deltas = [], ending }, split = (json) => [json]) {
  const chunk = (delta, reason = null) => ({
    ...HEAD,
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason: reason }],
  });
  for (const delta of deltas) yield chunk(delta);
  for (const content of split(text)) yield chunk({ role: 'assistant', content });
  for (const [index, { id, name, args }] of calls.entries()) {
    const json = textOfArguments(args);
    yield chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: json.slice(0, 1) } }] });
    yield index;
    for (const piece of split(json.slice(1))) yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  yield chunk({}, ending ?? reasonFor(calls));
  yield '[DONE]';
}
