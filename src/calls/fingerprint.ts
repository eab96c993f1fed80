import { nextTask } from '../shared/async.js';
import type { Arguments } from './arguments.js';

/** Users store fingerprints, so a change of method needs a new prefix and must still accept this one. */
export const FINGERPRINT_PREFIX = 'v1:';

/** Hashing takes several times as long as parsing, so longer arguments are hashed between the page's other tasks. */
const MAX_CHARS_AT_ONCE = 2_000;
const SLICE_CHARS = 50_000;

/** 64 bits from two multiplicative hashes. It tells calls apart; it does not resist a forger. */
class Hash {
  #low = 0x811c9dc5 | 0;
  #high = 0x9e3779b9 | 0;

  add(text: string): void {
    let low = this.#low;
    let high = this.#high;
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      low = Math.imul(low ^ unit, 0x01000193);
      high = Math.imul(high ^ (high >>> 15) ^ unit, 0x85ebca6b);
    }
    this.#low = low;
    this.#high = high;
  }

  toString(): string {
    return `${FINGERPRINT_PREFIX}${(this.#low >>> 0).toString(36)}-${(this.#high >>> 0).toString(36)}`;
  }
}

/** One level of canonical JSON, which has sorted keys and no spaces. A nested object is given in place of its text. */
function* partsOf(container: object): Generator<string | object> {
  const isList = Array.isArray(container);
  // Joined, since a part costs more to hand over than to hash.
  let text = isList ? '[' : '{';
  let separator = '';
  for (const key of isList ? container.keys() : Object.keys(container).sort()) {
    const member: unknown = Reflect.get(container, key);
    const isNested = typeof member === 'object' && member !== null;
    text += `${separator}${isList ? '' : `${JSON.stringify(key)}:`}${isNested ? '' : JSON.stringify(member)}`;
    separator = ',';
    if (!isNested && text.length < SLICE_CHARS) continue;
    yield text;
    text = '';
    if (isNested) yield member;
  }
  yield text + (isList ? ']' : '}');
}

/** Hashes the parts' text, and pauses after each slice of it. */
function* hashInSlices(name: string, read: () => string | object): Generator<void, string> {
  const hash = new Hash();
  const open: Iterator<string | object>[] = [[`${name}\n`, read()].values()];
  let room = SLICE_CHARS;
  while (open.length > 0) {
    const { done, value: part } = open.at(-1)!.next();
    if (done) open.pop();
    else if (typeof part === 'object') open.push(partsOf(part));
    else {
      for (let at = 0; at < part.length; at += SLICE_CHARS) {
        const piece = part.slice(at, at + SLICE_CHARS);
        hash.add(piece);
        room -= piece.length;
        if (room > 0) continue;
        yield;
        room = SLICE_CHARS;
      }
    }
  }
  return hash.toString();
}

/** Ties a saved result to its call: a hash of the name and arguments, whatever their spacing and key order. */
export class Fingerprint {
  /** For long arguments: resolves when `value` can be read without blocking the page. */
  readonly ready?: Promise<void>;
  readonly #slices: Generator<void, string>;
  #value?: string;

  constructor(name: string, { text, problem }: Arguments) {
    // Parsed again, because by then a listener has seen the call's arguments, and may have changed them.
    this.#slices = hashInSlices(name, () => (problem ? text : JSON.parse(text)));
    if (text.length > MAX_CHARS_AT_ONCE) this.ready = this.#finishBetweenTasks();
  }

  get value(): string {
    while (this.#value === undefined) this.#step();
    return this.#value;
  }

  /** Hashes short arguments now, rather than when `value` is first read. */
  prepare(): void {
    if (!this.ready) this.#step();
  }

  async #finishBetweenTasks(): Promise<void> {
    while (this.#value === undefined) {
      await nextTask();
      this.#step();
    }
  }

  #step(): void {
    this.#value ??= this.#slices.next().value ?? undefined;
  }
}
