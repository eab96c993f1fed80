import { checkDepth, seal } from '../shared/clone.js';
import type { ErrorCode } from '../shared/errors.js';
import { isText } from '../shared/options.js';
import { BRAND, NO_OUTPUT, output, type ToolImage, type ToolOutput } from '../shared/output.js';
import type { Answer, Returns } from '../shared/protocol.js';
import { cut, toJson } from '../shared/text.js';

/** As a JSON list, more bytes than this would take seconds to write and to read. */
const MAX_LISTED_BYTES = 2 ** 20;

/** The code of an output that reports a failure. */
export const failureOf = (value: unknown): ErrorCode | undefined => Object(value)[BRAND]?.code;

async function toBase64(blob: Blob): Promise<string> {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8_192) binary += String.fromCharCode(...bytes.subarray(at, at + 8_192));
  return btoa(binary);
}

async function toImage(image: ToolImage | Blob): Promise<ToolImage> {
  if (image instanceof Blob) return { mediaType: image.type, base64: await toBase64(image) };
  // `toDataURL()` and `FileReader` give a whole data URL, which providers refuse as base64.
  return { mediaType: image.mediaType, base64: image.base64.replace(/^data:[^,]*,/, '') };
}

const isBinary = (value: object): value is Blob | ArrayBuffer | Uint8Array<ArrayBuffer> =>
  value instanceof Blob ||
  value instanceof ArrayBuffer ||
  (value instanceof Uint8Array && value.length > MAX_LISTED_BYTES);

/** JSON of a value. What JSON cannot carry goes into `files`, under its key, and is only named where it stood. */
function writeJson(root: unknown, files: Map<object, File>): string | undefined {
  const setAside = (value: object, key: string): string | undefined => {
    if (!isBinary(value)) return undefined;
    const type = value instanceof Blob ? value.type : '';
    if (!files.has(value)) files.set(value, value instanceof File ? value : new File([value], key || 'data', { type }));
    return `[File ${files.get(value)!.name}]`;
  };
  try {
    return toJson(root, setAside);
  } catch (thrown) {
    // What an engine says when it runs out of stack would not tell anyone what to change.
    checkDepth(root);
    throw thrown;
  }
}

const listFiles = (files: File[]): string =>
  `[Files for the user: ${files.map(({ name, size }) => `${JSON.stringify(name)} (${size} bytes)`).join(', ')}]`;

/** What a returned value becomes for a model. */
export async function toAnswer(value: unknown, limit: number): Promise<Answer> {
  const found = new Map<object, File>();
  const isOutput = BRAND in Object(value);
  const parts: ToolOutput = isOutput
    ? (value as ToolOutput)
    : { text: typeof value === 'string' ? value : writeJson(value, found) };
  const data = parts.data === undefined ? undefined : writeJson(parts.data, found);
  const files = [...new Set([...(parts.files ?? []), ...found.values()])];

  const content = [parts.text ?? data, files.length > 0 && listFiles(files)].filter(isText).join('\n');
  const answer: Answer = { content: cut(content || NO_OUTPUT, limit) };
  if (parts.data !== undefined) answer.data = data ?? 'null';
  if (parts.images?.length) answer.images = await Promise.all(parts.images.map(toImage));
  if (files.length > 0) answer.files = files;
  return answer;
}

/** A copy of a value, and as text all that the copy holds. The value itself could hide parts behind a `toJSON`. */
export async function show(original: unknown): Promise<Returns['shown']> {
  const { value } = seal({ value: original, transfer: [] });
  if (!(BRAND in Object(original))) return { value, answer: await toAnswer(value, Infinity) };
  const { text, images, data, files } = value as ToolOutput;
  const answer = await toAnswer(output({ text, images, data, files }), Infinity);
  if (text !== undefined && answer.data) answer.content += `\n${answer.data}`;
  return { value, answer };
}

export function showAsJson(value: unknown): Returns['json'] {
  const json = writeJson(value, new Map());
  // In JSON a text is escaped, which a guardrail's pattern may not expect.
  const text = BRAND in Object(value) ? (value as ToolOutput).text : undefined;
  const content = typeof value === 'string' ? value : [text, json].filter(isText).join('\n');
  return { value: json, answer: { content: isText(content) ? content : NO_OUTPUT } };
}
