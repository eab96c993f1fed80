// JSON as models write it. The libraries that read such text also complete text that was cut off, or round numbers.
import { MAX_ARGUMENT_LEVELS, notOneObject, TOO_BIG } from '../../shared/argument-limits.js';
import { Unreadable, type Repairs } from './repairs.js';

/** A number as it was written. `1.10` and a long id are not the same text once they have been numbers. */
export class Digits {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const SPACE = /\s*/y;
const COMMENT = /(?:\/\/|#).*|\/\*[^]*?\*\//y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /[\p{L}_$][\p{L}\d_$]*/uy;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|[^])/y;

const QUOTES = new Map([
  ['"', { end: '"', text: /[^"\\]*/y }],
  ["'", { end: "'", text: /[^'\\]*/y }],
  ['“', { end: '”', text: /[^”\\]*/y }],
]);
const WORDS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['True', true],
  ['False', false],
  ['None', null],
]);

/** Reads values from a text, one after another. It never adds what is missing: no quote, bracket or comma. */
export class LooseJson {
  readonly #text: string;
  readonly #repairs: Repairs;
  #at = 0;

  constructor(text: string, repairs: Repairs) {
    this.#text = text;
    this.#repairs = repairs;
  }

  get isAtEnd(): boolean {
    this.#skipSpace();
    return this.#at === this.#text.length;
  }

  /** Moves past what a sticky pattern matches here, and gives it. */
  take(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const [taken = ''] = pattern.exec(this.#text) ?? [];
    this.#at += taken.length;
    return taken;
  }

  /** The next value. Its numbers are `Digits`. */
  value(level = 1): unknown {
    this.#skipSpace();
    if (this.#skip('{')) return Object.fromEntries(this.#members('}', level, () => this.#property(level)));
    if (this.#skip('[')) return this.#members(']', level, () => this.value(level + 1));
    if (QUOTES.has(this.#next)) return this.#string();
    const digits = this.take(NUMBER);
    if (digits) return new Digits(digits);

    const start = this.#at;
    const word = this.take(WORD);
    if (!WORDS.has(word)) throw this.unexpected(start);
    if (word !== String(WORDS.get(word))) this.#repairs.add(`Read ${word} as ${WORDS.get(word)}.`);
    return WORDS.get(word);
  }

  unexpected(at = this.#at): Unreadable {
    if (at >= this.#text.length) return new Unreadable(notOneObject('the text ends before the object does'));
    const found = JSON.stringify(this.#text.slice(at, at + 20).toWellFormed());
    return new Unreadable(notOneObject(`unexpected ${found} at position ${at}`));
  }

  get #next(): string {
    return this.#text.charAt(this.#at);
  }

  #skip(character: string): boolean {
    if (this.#next !== character) return false;
    this.#at++;
    return true;
  }

  #skipSpace(): void {
    this.take(SPACE);
    while (this.take(COMMENT)) {
      this.#repairs.add('Removed a comment.');
      this.take(SPACE);
    }
  }

  #members<Member>(end: string, level: number, read: () => Member): Member[] {
    if (level > MAX_ARGUMENT_LEVELS) throw new Unreadable(TOO_BIG.message, TOO_BIG.code);
    const members: Member[] = [];
    for (;;) {
      this.#skipSpace();
      if (this.#skip(end)) {
        if (members.length > 0) this.#repairs.add('Removed a trailing comma.');
        return members;
      }
      members.push(read());
      this.#skipSpace();
      if (this.#skip(end)) return members;
      if (!this.#skip(',')) throw this.unexpected();
    }
  }

  #property(level: number): [string, unknown] {
    const bare = this.take(WORD);
    if (bare) this.#repairs.add('Read a key that had no quotes.');
    const key = bare || this.#string();
    this.#skipSpace();
    if (!this.#skip(':')) throw this.unexpected();
    return [key, this.value(level + 1)];
  }

  #string(): string {
    const start = this.#at;
    const quote = QUOTES.get(this.#next);
    if (!quote) throw this.unexpected();
    if (quote.end !== '"') this.#repairs.add('Read a string in other quotes than JSON has.');
    this.#at++;

    let text = '';
    const escapes = { control: false, unknown: false };
    for (;;) {
      const plain = this.take(quote.text);
      // oxlint-disable-next-line no-control-regex -- JSON forbids exactly these in a string.
      if (/[\0-\x1f]/.test(plain)) this.#repairs.add('Read a raw tab or line break in a string.');
      text += plain;
      if (this.#skip(quote.end)) break;
      const escape = this.take(ESCAPE);
      if (!escape) throw this.unexpected(Infinity);
      text += this.#unescape(escape, escapes);
    }
    // In "C:\new\dir", `\d` shows that backslashes were not escaped, and so `\n` may not be a line break.
    if (escapes.control && escapes.unknown) {
      throw new Unreadable(notOneObject(`write each backslash of the string at position ${start} as \\\\`));
    }
    return text;
  }

  #unescape(escape: string, seen: { control: boolean; unknown: boolean }): string {
    if (/^\\(["\\/bfnrt]|u....)$/.test(escape)) {
      seen.control ||= /^\\[bfnrt]/.test(escape);
      return JSON.parse(`"${escape}"`);
    }
    if (escape === "\\'") {
      this.#repairs.add("Read \\' as a quote.");
      return "'";
    }
    // Python and JavaScript give these a meaning, and a path or a regular expression another.
    if (/^\\[x0]/.test(escape)) throw this.unexpected(this.#at - escape.length);
    seen.unknown = true;
    this.#repairs.add('Kept a backslash that was not escaped.');
    return escape;
  }
}
