// Makes plain JSON of what was read, in the types that the schema asks for.
import { MAX_ARGUMENT_LEVELS, TOO_BIG } from '../../shared/argument-limits.js';
import { typeOf } from '../../shared/schema-branches.js';
import { isRecord, parseValue } from './find-object.js';
import { Digits } from './loose-json.js';
import { nameOf, Repairs, Unreadable, type Path } from './repairs.js';
import type { Shape } from './shape.js';

interface Fitting {
  repairs: Repairs;
  /** False until validation has failed. Only numbers that would be rounded are then changed. */
  mayConvert: boolean;
  /** The arguments came as an object, so whoever parsed them has already rounded their long numbers. */
  wasParsed: boolean;
}

const kindOf = (value: unknown): string => (value instanceof Digits ? 'number' : typeOf(value));

/** Whether a whole number is another one as a JavaScript number, or may have become another on its way here. */
function losesDigits({ text }: Digits, wasParsed: boolean): boolean {
  const number = Number(text);
  if (Number.isSafeInteger(number) || !/^-?\d+$/.test(text)) return false;
  if (wasParsed) return text.replace(/^-|0+$/g, '').length > 15;
  return String(number) !== text && (!Number.isFinite(number) || BigInt(number) !== BigInt(text));
}

function fitNumber(digits: Digits, shape: Shape, path: Path, { repairs, wasParsed }: Fitting): unknown {
  if (!losesDigits(digits, wasParsed)) return Number(digits.text);
  const takesText = shape.allows('string');
  if (wasParsed || !takesText) {
    const advice = takesText ? 'Send it as a string.' : 'The field takes no more than 15.';
    throw new Unreadable(`${nameOf(path)}: the number has too many digits to be kept exactly. ${advice}`);
  }
  repairs.add(`Kept ${nameOf(path)} as a string, since as a number it would be rounded.`);
  return digits.text;
}

/** What else a value may have been meant as: its one other reading, such as the list in a string. */
function otherReading(value: unknown): unknown {
  if (value instanceof Digits) return value.text;
  if (typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return undefined;
  try {
    // A `#` or `//` in a string is more likely part of its meaning than a comment.
    return /^\s*[[{]|^[^#/]*$/.test(value) ? parseValue(value, new Repairs()) : undefined;
  } catch {
    return undefined;
  }
}

/** "a, b" may be one item or two, and "[1, 2" a list that was cut off. */
const isOneItem = (value: unknown): boolean =>
  typeof value === 'string' ? /^[^\s,;|[\]{}]+$/.test(value) : value !== null;

/** The value in a type that the shape allows, or as it is if it has no such reading. */
function convert(value: unknown, shape: Shape, path: Path, { repairs, wasParsed }: Fitting): unknown {
  // These digits may not be the model's own, so they must not pass for text that it wrote.
  if (wasParsed && value instanceof Digits && Math.abs(Number(value.text)) > Number.MAX_SAFE_INTEGER) return value;
  const other = otherReading(value);
  const isRead = other !== undefined && shape.allows(kindOf(other));
  if (!isRead && !(shape.allows('array') && isOneItem(value) && other !== null)) return value;
  const converted = isRead ? other : [value];
  repairs.add(`Changed ${nameOf(path)} from ${kindOf(value)} to ${kindOf(converted)}.`);
  return converted;
}

export function fit(given: unknown, shape: Shape, path: Path, fitting: Fitting): unknown {
  if (path.length > MAX_ARGUMENT_LEVELS) throw new Unreadable(TOO_BIG.message, TOO_BIG.code);
  const isWrongType = fitting.mayConvert && path.length > 0 && !shape.allows(kindOf(given));
  const value = isWrongType ? convert(given, shape, path, fitting) : given;

  if (value instanceof Digits) return fitNumber(value, shape, path, fitting);
  if (Array.isArray(value)) return value.map((item, index) => fit(item, shape.item(index), [...path, index], fitting));
  if (!isRecord(value)) return value;

  const object = shape.narrowTo(value);
  const members = Object.entries(value).flatMap(([name, member]) => {
    const field = object.field(name);
    if (fitting.mayConvert && member === null && !field.allows('null') && object.fields.includes(name)) {
      fitting.repairs.add(`Left out ${nameOf([...path, name])}, which was null.`);
      return [];
    }
    return [[name, fit(member, field, [...path, name], fitting)]];
  });
  return Object.fromEntries(members);
}
