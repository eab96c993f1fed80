import { describeThrown, type ToolError } from '../shared/errors.js';
import { isObject } from '../shared/options.js';

const MAX_BYTES = 16 * 2 ** 20;
const MAX_DEPTH = 200;

export interface Arguments {
  /** What is sent to the tool. Absent with a `problem`. */
  json?: string;
  value: unknown;
  /** The same for the same arguments, whatever their spacing and key order. */
  canonical: string;
  problem?: ToolError;
}

function canonicalize(value: unknown, depthLeft: number): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (!depthLeft) throw new RangeError();
  if (Array.isArray(value)) return `[${value.map((item) => canonicalize(item, depthLeft - 1))}]`;
  const member = (key: string): string => `${JSON.stringify(key)}:${canonicalize(value[key as never], depthLeft - 1)}`;
  return `{${Object.keys(value).sort().map(member)}}`;
}

function isTooLong(text: string): boolean {
  return text.length > MAX_BYTES || (text.length * 3 > MAX_BYTES && new TextEncoder().encode(text).length > MAX_BYTES);
}

const parse = (json: string): unknown => (json.trim() ? JSON.parse(json) : null);

export function parseArguments(given: unknown): Arguments {
  let json = '';
  try {
    // Stringifying also unwraps a framework's reactive proxy, which no message could carry.
    json = typeof given === 'string' ? given : JSON.stringify(given ?? null);
    if (isTooLong(json)) throw new RangeError();
    let value = parse(json);
    if (typeof value === 'string') value = parse((json = value));
    if (value === null) [json, value] = ['{}', {}];
    if (!isObject(value)) throw new Error(`got ${Array.isArray(value) ? 'an array' : `a ${typeof value}`}`);
    return { json, value, canonical: canonicalize(value, MAX_DEPTH) };
  } catch (thrown) {
    // Engines run out of stack with a RangeError, or in Firefox an InternalError.
    const { name, message } = describeThrown(thrown, 200);
    if (name === 'RangeError' || name === 'InternalError') {
      const limit = `The arguments are over the limit of 16 MiB or ${MAX_DEPTH} levels. Send less.`;
      return { value: {}, canonical: '', problem: { code: 'limit_exceeded', message: limit } };
    }
    const invalid = `The arguments must be one complete JSON object (${message}). Correct them and call again.`;
    return { value: {}, canonical: json ?? '', problem: { code: 'invalid_arguments', message: invalid } };
  }
}
