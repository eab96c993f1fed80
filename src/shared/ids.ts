import { isText } from './options.js';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** Nine letters and digits: Mistral takes nothing else, and every other provider takes that. */
export const inventId = (): string =>
  Array.from({ length: 9 }, () => ALPHABET[Math.floor(Math.random() * 62)]).join('');

/** Keeps `wanted` if it is usable and not yet `taken`, and takes it. */
export function claimId(wanted: unknown, taken: Set<string>): string {
  let id = wanted;
  while (!isText(id) || taken.has(id)) id = inventId();
  taken.add(id);
  return id;
}
