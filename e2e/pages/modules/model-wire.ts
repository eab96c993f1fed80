// Reads replies, chunks and histories of all three formats without toolpool, so that its work can be checked.

const objectsIn = (value) => (Object(value) === value ? [value, ...Object.values(value).flatMap(objectsIn)] : []);

/** Each call's id and arguments, in order. A stream may show one call several times. */
export const callsIn = (value) =>
  objectsIn(value).flatMap((item) => {
    if (item.type === 'function_call') return { id: item.call_id, args: item.arguments };
    if (item.type === 'tool_use') return { id: item.id, args: item.input };
    return item.function && item.id ? { id: item.id, args: item.function.arguments } : [];
  });

export const callIdsIn = (value) => [...new Set(callsIn(value).map(({ id }) => id))];

/** Each answer's call id and content, in order. */
export const answersIn = (value) =>
  objectsIn(value).flatMap((item) => {
    if (item.type === 'function_call_output') return { id: item.call_id, content: item.output };
    if (item.type === 'tool_result') return { id: item.tool_use_id, content: item.content };
    return item.role === 'tool' ? { id: item.tool_call_id, content: item.content } : [];
  });

/** The piece of a call's arguments that a chunk carries, if any. */
export const argumentsIn = (chunk) =>
  chunk.type === 'response.function_call_arguments.delta'
    ? chunk.delta
    : (chunk.delta?.partial_json ?? chunk.choices?.[0]?.delta.tool_calls?.at(-1).function?.arguments);

/** How many tokens the server says it wrote. */
export const tokensIn = (value) =>
  Math.max(0, ...objectsIn(value).map((item) => item.completion_tokens ?? item.output_tokens ?? 0));
