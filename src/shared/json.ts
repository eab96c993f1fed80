import { isObject } from './options.js';

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** The object that `json` holds, if it is complete. Such a text cannot validly grow. */
export function parseWhole(json: string): Record<string, unknown> | undefined {
  const value = parse(json);
  return isObject(value) ? value : undefined;
}

/** The text of the one object that `json` holds, even if a server has encoded it twice. */
export function objectText(json: string): string | undefined {
  const value = parse(json);
  if (typeof value === 'string') return parseWhole(value) && value;
  return isObject(value) ? json : undefined;
}

const sortKeys = (_key: string, value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** The same for two texts that differ only in spacing, escapes or the order of keys. */
export function canonical(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), sortKeys);
  } catch {
    return json;
  }
}

/** Whether `json` may hold a number that parsing would round. */
export const mayBeRounded = (json: string): boolean => /[:,[]\s*-?(?:[\d.]{16}|[\d.]+e)/i.test(json);
