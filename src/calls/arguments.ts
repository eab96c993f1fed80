import { MAX_ARGUMENT_BYTES, MAX_ARGUMENT_LEVELS, notOneObject, TOO_BIG } from '../shared/argument-limits.js';
import { isDeeperThan } from '../shared/clone.js';
import { describeThrown, type ToolError } from '../shared/errors.js';
import { isObject } from '../shared/options.js';

export interface Arguments {
  /** One JSON object, or with a `problem` the text that is not. */
  text: string;
  value: object;
  problem?: ToolError;
}

function isTooLong(text: string): boolean {
  return (
    text.length > MAX_ARGUMENT_BYTES ||
    (text.length * 3 > MAX_ARGUMENT_BYTES && new TextEncoder().encode(text).length > MAX_ARGUMENT_BYTES)
  );
}

const parse = (text: string): unknown => (text.trim() ? JSON.parse(text) : null);

export function parseArguments(given: unknown): Arguments {
  let text = '';
  try {
    // Stringifying also unwraps a framework's reactive proxy.
    text = typeof given === 'string' ? given : JSON.stringify(given ?? null);
    if (isTooLong(text)) throw new RangeError();
    let value = parse(text);
    if (typeof value === 'string') {
      text = value;
      value = parse(text);
    }
    if (value === null) return { text: '{}', value: {} };
    if (!isObject(value)) throw new Error(`got ${Array.isArray(value) ? 'an array' : `a ${typeof value}`}`);
    if (isDeeperThan(MAX_ARGUMENT_LEVELS, value)) throw new RangeError();
    return { text, value };
  } catch (thrown) {
    // Engines run out of stack with a RangeError, or in Firefox an InternalError.
    const { name, message } = describeThrown(thrown, 200);
    if (name === 'RangeError' || name === 'InternalError') return { text: '', value: {}, problem: TOO_BIG };
    return { text: text ?? '', value: {}, problem: { code: 'invalid_arguments', message: notOneObject(message) } };
  }
}
