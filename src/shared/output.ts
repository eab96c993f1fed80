import { check, checkOptions, isText, STRING, type Rule } from './options.js';

export interface ToolImage {
  /** Such as `image/png`. */
  mediaType: string;
  base64: string;
}

export interface ToolOutput {
  /** For the model. Default: `data` as JSON. */
  text?: string;
  /** For the model. A `Blob` needs its `type`. */
  images?: (ToolImage | Blob)[];
  /** For the application, as `result.files`. They are not copied, and the model is told only their names and sizes. */
  files?: File[];
  /** JSON for the application, and for formats with a structured slot. It is not cut. */
  data?: unknown;
}

export const NO_OUTPUT = '(no output)';

// A symbol, so that no value parsed from JSON can pass for an output.
export const BRAND = Symbol.for('toolpool.output');

const isImage = (image: ToolImage | Blob | undefined): boolean =>
  image instanceof Blob ? image.type.startsWith('image/') : isText(image?.mediaType) && isText(image.base64);

const RULES: Record<string, Rule> = {
  images: [
    'a list of { mediaType, base64 }, or of Blobs with an image type',
    (list) => Array.isArray(list) && list.every(isImage),
  ],
  files: ['a list of Files', (list) => Array.isArray(list) && list.every((file) => file instanceof File)],
};

/** Lets a tool return images, files or structured data beside its text. */
export function output<Output extends ToolOutput>(parts: Output): Output {
  checkOptions(parts, RULES, 'output ');
  check('output text', parts.text ?? '', STRING);
  return Object.defineProperty({ ...parts }, BRAND, { value: {} });
}
