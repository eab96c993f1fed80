import { canonical, parseWhole } from '../shared/json.js';

export const opensObject = (fragment: string): boolean => fragment.trimStart().startsWith('{');

/** The text of one JSON object as it arrives. Each character is looked at once. */
class ObjectText {
  text = '';
  #depth = 0;
  #isInString = false;
  #isEscaped = false;
  #hasClosed = false;
  /** How many characters outside strings are not spaces, and the last of them. */
  #marks = 0;
  #lastMark = '';

  get isClosed(): boolean {
    return this.#hasClosed && this.#depth <= 0;
  }

  get isEmptyObject(): boolean {
    return this.isClosed && this.#marks === 2;
  }

  get isBlank(): boolean {
    return this.#marks === 0;
  }

  get canTakeBrace(): boolean {
    return this.isBlank || this.#isInString || ':,['.includes(this.#lastMark);
  }

  add(fragment: string): void {
    this.text += fragment;
    for (const char of fragment) {
      if (this.#isEscaped) this.#isEscaped = false;
      else if (!this.#isInString) this.#addOutsideString(char);
      else if (char === '\\') this.#isEscaped = true;
      else if (char === '"') this.#isInString = false;
    }
  }

  #addOutsideString(char: string): void {
    if (char <= ' ') return;
    this.#marks++;
    this.#lastMark = char;
    if (char === '"') this.#isInString = true;
    else if (char === '{') this.#depth++;
    else if (char === '}') this.#hasClosed = --this.#depth <= 0;
  }
}

/**
 * A call's arguments, joined from a stream's fragments. Gateways send `{}` before them, send them again at the end, or
 * send all the text so far each time. That is undone here, and what the model wrote is left as it is.
 */
export class ArgumentText {
  fragments = 0;
  readonly #earlier: string[] = [];
  #current = new ObjectText();
  #lastFragment = '';
  #eachRestates = true;
  #couldBeNested = true;

  get isBlank(): boolean {
    return this.#current.isBlank;
  }

  /** Its braces have closed. That does not make it valid. */
  get isClosed(): boolean {
    return this.#current.isClosed;
  }

  /** Only `{}` has come, which the real arguments may yet replace. */
  get isPlaceholder(): boolean {
    return this.#current.isEmptyObject && !this.#earlier.length;
  }

  /** Whether a `{` could come next in the same object. */
  get canTakeBrace(): boolean {
    return this.#current.canTakeBrace;
  }

  add(fragment: string): void {
    if (!fragment) return;
    if (this.#eachRestates && this.fragments) {
      this.#eachRestates = fragment.startsWith(this.#lastFragment);
      // `{"a":` and then `{"a":1}` is also how a nested object starts.
      this.#couldBeNested &&= /[:,[]$/.test(this.#lastFragment.trimEnd());
    }
    this.#lastFragment = fragment;
    this.fragments++;
    if (this.isClosed && opensObject(fragment)) {
      if (!this.#current.isEmptyObject) this.#earlier.push(this.#current.text);
      this.#current = new ObjectText();
    }
    this.#current.add(fragment);
  }

  /** Reads all the text, so it is not for every fragment. Objects that differ are all kept, for the pool to refuse. */
  join(): string {
    const texts = [...this.#earlier];
    if (!texts.length || !this.#current.isEmptyObject) texts.push(this.#current.text);
    if (texts.length > 1 && new Set(texts.map(canonical)).size === 1) return texts[0]!;
    const isRestated = this.#eachRestates && !this.#couldBeNested && parseWhole(this.#lastFragment);
    return isRestated ? this.#lastFragment : texts.join('');
  }
}
