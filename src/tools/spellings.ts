// A ready-made tool honours a key or refuses it: to ignore `cwd` would run the command in another folder.
import { cut, toJson } from '../shared/text.js';

export type Fields = Record<string, unknown>;

/** Arguments that have no reading, or several. The model is given the message. */
export class Refusal extends Error {}

/** Turns what was given under one spelling into the value of the key that it stands for. */
type Convert = (value: unknown, spelling: string) => unknown;

/** By each key that a tool takes, its other spellings. */
export type Keys = Record<string, (string | [spelling: string, convert: Convert])[]>;

/** In these a model says why it calls. They ask nothing of the tool, and are kept for whoever approves. */
const NOTES = ['description', 'explanation', 'justification', 'reason'];

const fold = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');

function lookUp(keys: Keys, given: string): [key: string, convert?: Convert] | undefined {
  const folded = fold(given);
  for (const [key, spellings] of Object.entries(keys)) {
    for (const spelling of [...spellings, key]) {
      const [name, convert] = typeof spelling === 'string' ? [spelling] : spelling;
      if (fold(name) === folded) return [key, convert];
    }
  }
  if (NOTES.includes(given)) return [given];
}

/** Puts each value under the tool's own key. Refuses any other key, and two spellings that disagree. */
export function readKeys(given: Fields, keys: Keys, taker = 'This tool'): Fields {
  const read: Fields = {};
  const spelt = new Map<string, string>();
  for (const [name, raw] of Object.entries(given)) {
    const [key, convert] = lookUp(keys, name) ?? [];
    if (!key)
      throw new Refusal(`${taker} does not take "${cut(name, 80)}". It takes: ${Object.keys(keys).join(', ')}.`);
    const value = convert ? convert(raw, name) : raw;
    if (spelt.has(key) && toJson(read[key]) !== toJson(value)) {
      throw new Refusal(`"${spelt.get(key)}" and "${name}" disagree. Send only "${key}".`);
    }
    read[key] = value;
    spelt.set(key, name);
  }
  return read;
}

/** Such a list is for the pool's repair to read, which it does only once validation has failed. */
export function isListAsText(value: string): boolean {
  if (!/^\s*\[\s*"/.test(value)) return false;
  try {
    return Array.isArray(JSON.parse(value));
  } catch {
    return false;
  }
}

export const fromSeconds: Convert = (value) => (typeof value === 'number' ? value * 1_000 : value);

/** For a time whose name has no unit. Some tools count it in seconds and some in milliseconds, so its size decides. */
export function fromEitherUnit(key: string): Convert {
  return (value, spelling) => {
    if (typeof value !== 'number' || value >= 1_000) return value;
    if (value < 100) return value * 1_000;
    throw new Refusal(`"${spelling}": ${value} could be seconds or milliseconds. Send "${key}", in milliseconds.`);
  };
}
