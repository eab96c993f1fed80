/** Keeps the head and tail of `text` within `limit` UTF-16 units, marker included. The result is well-formed. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text.toWellFormed();
  // Text that is cut a second time, to make room for a prefix, keeps one marker with the whole count.
  // One in the head or tail that is kept belongs to the text itself.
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

/** JSON of any value, or `undefined` for one that has none. Throws if a getter or `toJSON` does. */
export function toJson(root: unknown): string | undefined {
  // The objects being written, outermost first. Only these make a cycle: one that merely repeats is written again.
  const path: [written: unknown, original: unknown][] = [];
  const open = new Set<unknown>();
  return JSON.stringify(root, function (this: unknown, _key, value: unknown) {
    const written = spellOut(value);
    if (typeof written !== 'object' || written === null) return written;
    while (path.length && path.at(-1)![0] !== this) open.delete(path.pop()![1]);
    if (open.has(value)) return '[Circular]';
    open.add(value);
    path.push([written, value]);
    return written;
  });
}

/** A copy that survives a JSON round trip. */
export const toPlain = (value: unknown): unknown => JSON.parse(toJson(value) ?? 'null');
