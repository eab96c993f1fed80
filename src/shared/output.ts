import { check, checkOptions, isText, type Rule } from './options.js';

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
