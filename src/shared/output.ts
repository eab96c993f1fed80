import type { ErrorCode } from './errors.js';
import { check, checkOptions, isText, type Rule } from './options.js';
import { cut, toJson, toPlain } from './text.js';

export interface ToolImage {
  /** Such as `image/png`. */
  mediaType: string;
  base64: string;
}

export interface ToolOutput {
  /** For the model. Default: `data` as JSON. */
  text?: string;
  images?: ToolImage[];
  /** JSON for the application, and for formats with a structured slot. It is not cut. */
  data?: unknown;
}

/** What a returned value becomes in a result. */
export interface Answer {
  content: string;
  images?: ToolImage[];
  data?: unknown;
}

export const NO_OUTPUT = '(no output)';

// A symbol, so that no value parsed from JSON can pass for an output.
export const BRAND = Symbol.for('toolpool.output');

const IMAGES: Rule = [
  'a list of { mediaType, base64 }',
  (list) => Array.isArray(list) && list.every((image) => isText(image?.mediaType) && isText(image.base64)),
];

/** Lets a tool return images or structured data beside its text. */
export function output<Output extends ToolOutput>(parts: Output): Output {
  checkOptions(parts, { images: IMAGES }, 'output ');
  check('output text', parts.text ?? '', ['a string', (text) => typeof text === 'string']);
  return Object.defineProperty({ ...parts }, BRAND, { value: {} });
}

/** The code of an output that reports a failure. */
export const failureOf = (value: unknown): ErrorCode | undefined => Object(value)[BRAND]?.code;

export function toAnswer(value: unknown, limit: number): Answer {
  const { text, images, data }: ToolOutput = BRAND in Object(value) ? (value as ToolOutput) : { text: asText(value) };
  const content = text ?? toJson(data);
  const answer: Answer = { content: cut(isText(content) ? content : NO_OUTPUT, limit) };
  if (images?.length) answer.images = images.map(toImage);
  if (data !== undefined) answer.data = toPlain(data);
  return answer;
}

/** `toDataURL()` and `FileReader` give a whole data URL, which providers refuse as base64. */
const toImage = ({ mediaType, base64 }: ToolImage): ToolImage => ({
  mediaType,
  base64: base64.replace(/^data:[^,]*,/, ''),
});

const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : toJson(value));
