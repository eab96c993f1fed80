import { isObjectText, textOfArguments } from './arguments.mjs';

const textOf = (output) => (typeof output === 'string' ? output : JSON.stringify(output).slice(0, 500));

function refusalOfItem(item) {
  if ('parsed_arguments' in item) return "Unknown parameter: 'parsed_arguments'";
  if (Array.isArray(item.content) && item.content.some((part) => 'parsed' in part))
    return "Unknown parameter: 'parsed'";
  if (item.type !== 'function_call') return;
  if (!/^[\w-]{1,128}$/.test(item.name)) return "A function call's name does not match the pattern";
  if (!isObjectText(item.arguments)) return 'Invalid function call arguments';
}

export function read({ input }) {
  const refusal = input.map(refusalOfItem).find(Boolean);
  if (refusal) return { refusal };
  const open = new Map();
  for (const [index, { type = 'message', call_id: id, status }] of input.entries()) {
    if (type === 'reasoning' && (input[index + 1]?.role ?? 'assistant') !== 'assistant') {
      return { refusal: "Item of type 'reasoning' was provided without its required following item" };
    }
    if (type.endsWith('_call')) {
      if (!id || open.has(id)) return { refusal: 'A call_id is blank or repeated' };
      open.set(id, type);
    } else if (type.endsWith('_call_output')) {
      if (`${open.get(id)}_output` !== type) return { refusal: `No tool call found for output with call_id ${id}` };
      if (type === 'apply_patch_call_output' && !status) return { refusal: 'Missing required parameter: status' };
      open.delete(id);
    }
  }
  if (open.size) return { refusal: `No tool output found for function call ${[...open.keys()]}` };
  const last = input.slice(input.findLastIndex((item) => !item.type?.endsWith('_call_output')) + 1);
  const { content } = input.at(-1);
  return { results: last.map((item) => textOf(item.output)), userText: content?.[0]?.text ?? content };
}

/** A call with `item` is that built-in kind. */
export function whole({ text, calls }) {
  const output = [
    { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' },
    {
      type: 'message',
      id: 'msg_1',
      role: 'assistant',
      status: 'completed',
      content: [{ type: 'output_text', text, annotations: [] }],
    },
    ...calls.map(({ id, name, args, item }, index) => ({
      id: `fc_${index}`,
      call_id: id,
      status: 'completed',
      ...(item ?? { type: 'function_call', name, arguments: textOfArguments(args) }),
    })),
  ];
  return { id: 'resp_1', object: 'response', model: 'stand-in', status: 'completed', error: null, output };
}

export function* events(plan, split = (json) => [json]) {
  const response = whole(plan);
  yield { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } };
  for (const [index, item] of response.output.entries()) {
    const at = { output_index: index, item_id: item.id };
    const empty = { ...(item.arguments && { arguments: '' }), ...(item.content && { content: [] }) };
    yield { type: 'response.output_item.added', ...at, item: { ...item, ...empty, status: 'in_progress' } };
    if (item.call_id !== undefined) yield index - 2;
    if (item.content) for (const delta of split(plan.text)) yield { type: 'response.output_text.delta', ...at, delta };
    if (item.arguments)
      for (const delta of split(item.arguments)) yield { type: 'response.function_call_arguments.delta', ...at, delta };
    yield { type: 'response.output_item.done', ...at, item };
  }
  yield { type: 'response.completed', response };
}
