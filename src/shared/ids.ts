import { isText } from './options.js';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** Nine letters and digits: Mistral takes nothing else, and every other provider takes that. */
const inventId = (): string => Array.from({ length: 9 }, () => ALPHABET[Math.floor(Math.random() * 62)]).join('');

/** Keeps `wanted` if it is usable and not yet `taken`, and takes it. */
export function claimId(wanted: unknown, taken: Set<string>): string {
  let id = wanted;
  while (!isText(id) || taken.has(id)) id = inventId();
  taken.add(id);
  return id;
}

/** Users store these, so a change of method needs a new prefix and must still accept this one. */
export const FINGERPRINT_PREFIX = 'v1:';

/** 64 bits from two multiplicative hashes. It tells calls apart; it does not resist a forger. */
export function fingerprint(text: string): string {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ unit, 0x85ebca6b);
  }
  return `${FINGERPRINT_PREFIX}${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
}
