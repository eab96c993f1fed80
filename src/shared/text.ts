import { writeJson } from './write-json.js';

/** Keeps the head and tail of `text` within `limit` UTF-16 units, marker included. The result is well-formed. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text.toWellFormed();
  // Text that is cut a second time, to make room for a prefix, keeps one marker with the whole count.
  // Only the middle is searched for it: a marker in the head or tail, which are kept, is the text's own.
  const kept = Math.max(Math.floor(limit / 2) - 40, 0);
  const earlier = /\n\[(\d{1,15}) characters cut]\n/.exec(text.slice(kept, text.length - kept));
  if (earlier) earlier.index += kept;
  const length = text.length + (earlier ? Number(earlier[1]) - earlier[0].length : 0);
  const marker = (missing: number): string => `\n[${missing} characters cut]\n`;
  const half = (limit - marker(length).length) / 2;
  if (half < 0) return '[cut]'.slice(0, limit);
  const headEnd = Math.min(Math.ceil(half), earlier?.index ?? Infinity);
  const tailStart = Math.max(text.length - Math.floor(half), earlier ? earlier.index + earlier[0].length : 0);
  const head = text.slice(0, headEnd).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(tailStart).replace(/^[\udc00-\udfff]/, '');
  return (head + marker(length - head.length - tail.length) + tail).toWellFormed();
}

/** What JSON would otherwise drop, misstate or throw on. */
function spellOut(value: unknown): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !isFinite(value))) return String(value);
  if (typeof value !== 'object') return value;
  if (value instanceof Map) {
    return [...value.keys()].every((key) => typeof key === 'string') ? Object.fromEntries(value) : [...value];
  }
  if (value instanceof Set || ArrayBuffer.isView(value)) return Array.from(value as Iterable<unknown>);
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (value instanceof RegExp) return String(value);
  // A Blob, a promise or an iterator would pass for an empty object.
  const kind = (value as Promise<unknown> | null)?.[Symbol.toStringTag];
  return kind && !Object.keys(value!).length ? `[${kind}]` : value;
}

/** Gives the text to write in place of an object, or nothing to have it written. */
type Substitute = (value: object, key: string) => string | undefined;

/**
 * JSON of any value, or `undefined` for one that has none. A getter or `toJSON` may run more than once, and what it
 * throws is thrown.
 */
export function toJson(root: unknown, substitute?: Substitute): string | undefined {
  if (typeof root !== 'object' && typeof root !== 'function') return JSON.stringify(spellOut(root));
  return writeJson(root, (value, key) => {
    const text = typeof value === 'object' && value !== null ? substitute?.(value, key) : undefined;
    return text ?? spellOut(value);
  });
}

/** A copy that survives a JSON round trip. */
export const toPlain = (value: unknown): unknown => JSON.parse(toJson(value) ?? 'null');
