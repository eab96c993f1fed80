import { isObject, textOfArguments } from './arguments.mjs';

const SIGNATURE = 'signed';

export const TOO_LONG = {
  type: 'invalid_request_error',
  message: 'prompt is too long: 200001 tokens > 200000 maximum',
};

function refusalOf(messages) {
  let open = [];
  for (const { role, content } of [...messages, { content: 'end' }]) {
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    if (!blocks.length) return 'all messages must have non-empty content';
    const answers = blocks.filter((block) => block.type === 'tool_result');
    const ids = blocks.slice(0, answers.length).map((block) => block.tool_use_id);
    if (String(ids.toSorted()) !== String(open.toSorted()))
      return '`tool_use` ids and `tool_result` blocks do not pair';
    if (answers.some((block) => block.is_error && !(typeof block.content === 'string' && block.content))) {
      return 'content must be text and not empty if `is_error` is true';
    }
    if (blocks.some((block) => block.type === 'text' && !block.text)) return 'text content blocks must be non-empty';
    if (blocks.some((block) => block.type === 'thinking' && block.signature !== SIGNATURE)) {
      return '`thinking` blocks cannot be modified';
    }
    const uses = blocks.filter((block) => role === 'assistant' && block.type === 'tool_use');
    open = uses.map((block) => block.id);
    if (new Set(open).size < open.length || !open.every((id) => /^[\w-]+$/.test(id)))
      return '`tool_use` ids must be unique';
    if (uses.some((block) => !isObject(block.input))) return '`tool_use.input` must be an object';
    if (uses.some((block) => !/^[\w-]{1,128}$/.test(block.name))) return '`tool_use.name` does not match the pattern';
  }
}

export function read({ messages }) {
  const { content } = messages.at(-1);
  const results = typeof content === 'string' ? [] : content.map((block) => block.content[0].text ?? block.content);
  return { refusal: refusalOf(messages), results, userText: content };
}

export function whole({ text, calls, ending }) {
  const content = [
    { type: 'thinking', thinking: 'Let me see.', signature: SIGNATURE },
    { type: 'text', text },
    ...calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args })),
  ];
  const usage = { input_tokens: 1, output_tokens: 2 };
  const reason = ending ?? (calls.length ? 'tool_use' : 'end_turn');
  return { id: 'msg_1', type: 'message', role: 'assistant', model: 'stand-in', content, stop_reason: reason, usage };
}

const STREAMED = {
  thinking: (block) => [{ thinking: '', signature: '' }, 'thinking_delta', 'thinking', block.thinking],
  text: (block) => [{ text: '' }, 'text_delta', 'text', block.text],
  tool_use: (block) => [
    { input: {} },
    'input_json_delta',
    'partial_json',
    textOfArguments(block.input).replace(/^{}$/, ''),
  ],
};

export function* events(plan, split = (json) => [json]) {
  const message = whole(plan);
  yield { type: 'message_start', message: { ...message, content: [], stop_reason: null } };
  for (const [index, block] of message.content.entries()) {
    const [empty, type, field, text] = STREAMED[block.type](block);
    const delta = (fields) => ({ type: 'content_block_delta', index, delta: fields });
    yield { type: 'content_block_start', index, content_block: { ...block, ...empty } };
    yield { type: 'ping' };
    if (block.input) yield index - 2;
    for (const piece of split(text)) yield delta({ type, [field]: piece });
    if (block.signature) yield delta({ type: 'signature_delta', signature: block.signature });
    yield { type: 'content_block_stop', index };
  }
  yield {
    type: 'message_delta',
    delta: { stop_reason: message.stop_reason },
    usage: { output_tokens: 2, input_tokens: null },
  };
  yield { type: 'message_stop' };
}
