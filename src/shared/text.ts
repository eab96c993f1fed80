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

// Work is counted in characters of keys and strings, with a fixed charge for each object.
const OBJECT_WORK = 50;
// Writing shared objects out in full may take this many times the work of writing each once, plus a fixed allowance.
// The sandbox's runner.js, which can import nothing, follows the same rule.
const MAX_GROWTH = 20;
const FREE_WORK = 10_000_000;

interface Writing {
  json: string | undefined;
  work: number;
  hasRepeats: boolean;
}

/** Gives the text to write in place of an object, or nothing to have it written. */
type Substitute = (value: object, key: string) => string | undefined;

/** One pass over `root`. If `work` passes `maxWork` the pass is given up, and its `json` is of no use. */
function write(root: unknown, repeats: 'mark' | 'expand', substitute?: Substitute, maxWork = Infinity): Writing {
  // The objects being written, outermost first. Only these make a cycle: any other that was seen is a repeat.
  const path: { written: unknown; value: unknown; source: unknown }[] = [];
  const states = new Map<unknown, 'open' | 'closed'>();
  let work = 0;
  let hasRepeats = false;

  function replaceObject(holder: Record<string, unknown>, key: string, value: object): unknown {
    work += OBJECT_WORK;
    while (path.length && path.at(-1)!.written !== holder) {
      const left = path.pop()!;
      states.set(left.value, 'closed').set(left.source, 'closed');
    }
    // `value` may be what a `toJSON` has just made, so the object that it came from identifies it too.
    const source = holder[key];
    const state = states.get(value) ?? states.get(source);
    if (state === 'open') return '[Circular]';
    hasRepeats ||= state === 'closed';
    if (state === 'closed' && repeats === 'mark') return '[Repeated]';
    const written = substitute?.(value, key) ?? spellOut(value);
    if (typeof written === 'object') {
      states.set(value, 'open').set(source, 'open');
      path.push({ written, value, source });
    }
    return written;
  }

  const json = JSON.stringify(root, function (this: Record<string, unknown>, key, value: unknown) {
    if (work > maxWork) return undefined;
    const written = typeof value === 'object' && value !== null ? replaceObject(this, key, value) : spellOut(value);
    work += key.length + (typeof written === 'string' ? written.length : 1);
    return written;
  });
  return { json, work, hasRepeats };
}

/**
 * JSON of any value, or `undefined` for one that has none. A getter or `toJSON` may run more than once, and what it
 * throws is thrown.
 *
 * An object that appears in several places is written in each. Where objects share one another, that text grows
 * exponentially, so past a bound each object is written only where it first appears.
 */
export function toJson(root: unknown, substitute?: Substitute): string | undefined {
  if (typeof root !== 'object' && typeof root !== 'function') return JSON.stringify(spellOut(root));
  const brief = write(root, 'mark', substitute);
  if (!brief.hasRepeats) return brief.json;
  const maxWork = FREE_WORK + MAX_GROWTH * brief.work;
  const full = write(root, 'expand', substitute, maxWork);
  return full.work > maxWork ? brief.json : full.json;
}

/** A copy that survives a JSON round trip. */
export const toPlain = (value: unknown): unknown => JSON.parse(toJson(value) ?? 'null');
