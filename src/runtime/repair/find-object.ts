// Finds the one object of arguments in what a model wrote.
import { notOneObject } from '../../shared/argument-limits.js';
import { couldMean } from '../../shared/names.js';
import { isObject } from '../../shared/options.js';
import { Digits, LooseJson } from './loose-json.js';
import { Repairs, Unreadable } from './repairs.js';
import type { Shape } from './shape.js';

type Arguments = Record<string, unknown>;

/** A Markdown fence, a chat template's token such as `<|endoftext|>`, or its tag such as `</tool_call>`. */
const WRAPPING = /`+(?:json\w*|javascript|js|python)?|<[|｜][^<>]{1,40}[|｜]>|<\/?(?:tool_call|function|s)>/iy;
/** After a whole object, these cannot be the start of anything. */
const STRAY = /[};]/y;

const WRAPPER_KEYS = ['arguments', 'args', 'parameters', 'params', 'input', 'properties'];

export const isRecord = (value: unknown): value is Arguments => isObject(value) && !(value instanceof Digits);

/** The whole text as one value. Throws if there is more to it. */
export function parseValue(text: string, repairs: Repairs): unknown {
  const reader = new LooseJson(text, repairs);
  const value = reader.value();
  if (!reader.isAtEnd) throw reader.unexpected();
  return value;
}

function toObject(value: unknown, repairs: Repairs): Arguments {
  if (isRecord(value)) return value;
  if (value === null) return {};
  if (typeof value === 'string' && /^\s*[{"`]/.test(value)) {
    repairs.add('Read the arguments out of a string.');
    return findObject(value, repairs);
  }
  if (Array.isArray(value) && value.length <= 1 && value.every(isRecord)) {
    repairs.add('Read the arguments out of a list.');
    return value[0] ?? {};
  }
  const kind = Array.isArray(value) ? 'an array' : `a ${value instanceof Digits ? 'number' : typeof value}`;
  throw new Unreadable(notOneObject(`got ${kind}`));
}

/** Throws unless the text holds one whole object, and nothing else that could mean something. */
export function findObject(text: string, repairs: Repairs): Arguments {
  const reader = new LooseJson(text, repairs);
  const objects: Arguments[] = [];
  while (!reader.isAtEnd) {
    if (reader.take(WRAPPING) || (objects.length > 0 && reader.take(STRAY)))
      repairs.add('Removed text around the JSON.');
    else objects.push(toObject(reader.value(), repairs));
  }
  if (!objects[0]) throw reader.unexpected();
  if (objects.length === 1) return objects[0];

  // Servers that join a stream's pieces badly send `{}` first, or everything twice.
  const filled = objects.filter((object) => Object.keys(object).length > 0);
  if (new Set(filled.map((object) => JSON.stringify(object))).size > 1) {
    throw new Unreadable(notOneObject('got several different objects: make one call for each'));
  }
  repairs.add('Read an object that was repeated only once.');
  return filled[0] ?? {};
}

function asObject(value: unknown): unknown {
  try {
    return typeof value === 'string' ? parseValue(value, new Repairs()) : value;
  } catch {
    return value;
  }
}

/** Takes the arguments out of `{"arguments": {…}}` and its kin, unless the schema has a place for that key. */
export function unwrap(given: Arguments, shape: Shape, toolName: string, repairs: Repairs): Arguments {
  const key = WRAPPER_KEYS.find((name) => Object.hasOwn(given, name));
  if (key === undefined || shape.isOpen || shape.fields.length === 0 || shape.fields.includes(key)) return given;

  const isLabel = (name: string, value: unknown): boolean =>
    !shape.fields.includes(name) &&
    (name === 'name'
      ? couldMean(String(value), toolName)
      : name === 'type' && /^(function|object)$/.test(String(value)));
  if (!Object.entries(given).every(([name, value]) => name === key || isLabel(name, value))) return given;

  const inner = asObject(given[key]);
  if (!isRecord(inner)) return given;
  const names = Object.keys(inner);
  if (names.length > 0 && !names.some((name) => shape.fields.includes(name))) return given;
  repairs.add(`Took the arguments out of "${key}".`);
  return inner;
}
