const SIGNATURE = 'c2lnbmVk';

function refusalOf(contents) {
  let open = [];
  for (const { parts } of [...contents, { parts: [{}] }]) {
    if (!parts?.length) return 'contents.parts must not be empty';
    const answers = parts.flatMap((part) => part.functionResponse ?? []);
    const label = ({ name, id }) => `${name}#${id}`;
    if (String(answers.map(label)) !== String(open.map(label))) {
      return 'The function response parts must match the function call parts of the turn before';
    }
    if (answers.some(({ response }) => typeof response !== 'object')) return '`response` must be an object';
    if (answers.some(({ name }) => !name)) return 'function_response.name: Name cannot be empty';
    const first = parts.find((part) => part.functionCall);
    if (first && first.thoughtSignature !== SIGNATURE) return 'Function call is missing a thought_signature';
    open = parts.flatMap((part) => part.functionCall ?? []);
  }
}

export function read({ contents }) {
  const { parts } = contents.at(-1);
  const answers = parts.flatMap((part) => part.functionResponse?.response ?? []);
  return {
    refusal: refusalOf(contents),
    results: answers.map(({ output, error }) => output ?? error),
    userText: parts[0].text,
  };
}

const chunk = (parts, finishReason) => ({
  candidates: [{ content: { role: 'model', parts }, ...(finishReason && { finishReason }) }],
});

/** The Gemini API sends no ids, and signs only the first call. */
export function whole({ text, calls }) {
  const parts = calls.map(({ name, args }, index) => ({
    functionCall: { name, args },
    ...(!index && { thoughtSignature: SIGNATURE }),
  }));
  return chunk([{ text }, ...parts], 'STOP');
}

/** The leaves of a value, as Vertex streams them. */
function partials(value, jsonPath, split) {
  if (typeof value === 'string') {
    return split(value).map((stringValue, at, all) => ({ jsonPath, stringValue, willContinue: at < all.length - 1 }));
  }
  if (value === null) return [{ jsonPath, nullValue: 'NULL_VALUE' }];
  if (typeof value !== 'object')
    return [{ jsonPath, [typeof value === 'number' ? 'numberValue' : 'boolValue']: value }];
  const step = (key) => (Array.isArray(value) ? `[${key}]` : /^\w+$/.test(key) ? `.${key}` : `['${key}']`);
  return Object.entries(value).flatMap(([key, member]) => partials(member, jsonPath + step(key), split));
}

/** With `split`, calls come in pieces. */
export function* events(plan, split) {
  const [{ text }, ...parts] = whole(plan).candidates[0].content.parts;
  for (const piece of split?.(text) ?? [text]) yield chunk([{ text: piece }]);
  for (const [index, part] of parts.entries()) {
    yield index;
    const pieces = split ? partials(part.functionCall.args, '$', split) : [];
    yield chunk([
      pieces.length ? { ...part, functionCall: { name: part.functionCall.name, willContinue: true } } : part,
    ]);
    for (const piece of pieces) yield chunk([{ functionCall: { partialArgs: [piece], willContinue: true } }]);
    if (pieces.length) yield chunk([{ functionCall: {} }]);
  }
  yield chunk([{ text: '' }], 'STOP');
}
