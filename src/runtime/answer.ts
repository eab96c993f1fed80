import { checkDepth } from '../shared/clone.js';
import type { ErrorCode } from '../shared/errors.js';
import { isText } from '../shared/options.js';
import { BRAND, NO_OUTPUT, type ToolImage, type ToolOutput } from '../shared/output.js';
import type { Answer } from '../shared/protocol.js';
import { cut, toJson } from '../shared/text.js';

/** The code of an output that reports a failure. */
export const failureOf = (value: unknown): ErrorCode | undefined => Object(value)[BRAND]?.code;

/** `toDataURL()` and `FileReader` give a whole data URL, which providers refuse as base64. */
const toImage = ({ mediaType, base64 }: ToolImage): ToolImage => ({
  mediaType,
  base64: base64.replace(/^data:[^,]*,/, ''),
});

function asJson(value: unknown): string | undefined {
  try {
    return toJson(value);
  } catch (thrown) {
    // What an engine says when it runs out of stack would not tell anyone what to change.
    checkDepth(value);
    throw thrown;
  }
}

function toOutput(value: unknown): ToolOutput {
  if (BRAND in Object(value)) return value as ToolOutput;
  return { text: typeof value === 'string' ? value : asJson(value) };
}

/** What a returned value becomes for a model. */
export function toAnswer(value: unknown, limit: number): Answer {
  const { text, images, data } = toOutput(value);
  const json = data === undefined ? undefined : asJson(data);
  const content = text ?? json;
  const answer: Answer = { content: cut(isText(content) ? content : NO_OUTPUT, limit) };
  if (images?.length) answer.images = images.map(toImage);
  if (data !== undefined) answer.data = json ?? 'null';
  return answer;
}
