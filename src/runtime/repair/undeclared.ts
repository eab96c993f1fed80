import { isObject } from '../../shared/options.js';
import { MAX_ISSUES } from '../../shared/schema.js';
import { nameOf, type Path } from './repairs.js';
import type { Shape } from './shape.js';

/** A key that the schema does not name. */
export interface Undeclared {
  holder: Record<string, unknown>;
  key: string;
  path: Path;
  /** The declared fields that its object lacks. The model may have meant one of them. */
  missing: string[];
}

export function findUndeclared(value: unknown, shape: Shape, path: Path = [], found: Undeclared[] = []): Undeclared[] {
  if (typeof value !== 'object' || value === null || shape.isAnything) return found;
  const search = (member: unknown, below: Shape, step: string | number): void => {
    if (typeof member === 'object') findUndeclared(member, below, [...path, step], found);
  };
  if (!isObject(value)) {
    (value as unknown[]).forEach((item, index) => search(item, shape.item(index), index));
    return found;
  }
  const object = shape.narrowTo(value);
  for (const [key, member] of Object.entries(value)) {
    if (object.isOpen || object.fields.includes(key)) {
      search(member, object.field(key), key);
    } else {
      const missing = member === null ? [] : object.fields.filter((name) => !Object.hasOwn(value, name));
      found.push({ holder: value, key, path: [...path, key], missing });
    }
  }
  return found;
}

/** Tells the model of the keys that it may have meant for another field. */
export function describeMisnamed(keys: Undeclared[]): { message: string }[] {
  return keys
    .filter(({ missing }) => missing.length > 0)
    .slice(0, MAX_ISSUES)
    .map(({ path, missing }) => ({
      message: `${nameOf(path)}: There is no such field. Leave it out, or use one that is not given: ${missing.join(', ')}.`,
    }));
}
