/** Some of a reply, to be shown. A thought may have no text, since a provider can keep it hidden. */
export interface Piece {
  kind: 'text' | 'thought';
  text: string;
}

const OPEN = '<think>';
const CLOSE = '</think>';

/** The length of the end of `text` that more text could turn into `tag`. */
function unfinished(text: string, tag: string): number {
  let length = tag.length - 1;
  while (length && !text.endsWith(tag.slice(0, length))) length--;
  return length;
}

/** Finds the `<think>…</think>` that some models open a reply with. Anywhere else, such a tag is text. */
export class ThinkTags {
  #place: 'start' | Piece['kind'] = 'start';
  /** What may be the first part of a tag. */
  #held = '';

  read(piece: Piece): Piece[] {
    if (piece.kind === 'thought' || this.#place === 'text') return [piece];
    this.#held += piece.text;
    if (this.#place === 'start') {
      const start = this.#held.trimStart();
      if (start.length < OPEN.length && OPEN.startsWith(start)) return [];
      this.#place = start.startsWith(OPEN) ? 'thought' : 'text';
      if (this.#place === 'text') return this.flush();
      this.#held = start.slice(OPEN.length);
    }
    const close = this.#held.indexOf(CLOSE);
    if (close < 0) return [this.#take('thought', this.#held.length - unfinished(this.#held, CLOSE))];
    const thought = this.#take('thought', close);
    this.#held = this.#held.slice(CLOSE.length);
    this.#place = 'text';
    return [thought, ...this.flush()];
  }

  /** Gives what was held back. */
  flush(): Piece[] {
    return this.#held ? [this.#take(this.#place === 'thought' ? 'thought' : 'text', this.#held.length)] : [];
  }

  #take(kind: Piece['kind'], length: number): Piece {
    const text = this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    return { kind, text };
  }
}
