import type { ReplyListener } from '../models/conversation.js';
import type { Piece } from '../models/pieces.js';
import { addToChat } from './chat.js';
import { element } from './dom.js';
import { hideStatus, showStatus } from './model-status.js';
import { StreamedText } from './streamed-text.js';

/** One reply in the chat: its thinking, open until the answer begins, and its text. It appears with its first word. */
export class Reply implements ReplyListener {
  hasText = false;
  #isOver = false;
  readonly #speaker: string;
  readonly #thought = new StreamedText();
  readonly #text = new StreamedText();
  readonly #thinking = element('details', 'thinking', element('summary', '', 'Thinking'), this.#thought.root);
  readonly #root: HTMLElement;

  constructor(speaker: string) {
    this.#root = element('div', 'reply', element('b', 'speaker', speaker), this.#text.root);
    this.#speaker = speaker;
    showStatus(speaker, 'waiting');
  }

  add(pieces: Piece[]): void {
    // A stream that was broken off can still give a chunk.
    if (this.#isOver) return;
    for (const piece of pieces) this.#show(piece);
    showStatus(this.#speaker, pieces.at(-1)?.kind === 'thought' ? 'thinking' : 'writing');
  }

  end(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    hideStatus();
    this.#thought.flush();
    this.#text.flush();
  }

  #show({ kind, text }: Piece): void {
    (kind === 'text' ? this.#text : this.#thought).add(text);
    if (!text.trim()) return;
    if (!this.#root.parentNode) addToChat(this.#root);
    if (kind === 'thought' && !this.#thinking.parentNode) {
      this.#thinking.open = true;
      this.#text.root.before(this.#thinking);
    }
    if (kind === 'text' && !this.hasText) {
      this.hasText = true;
      this.#thinking.open = false;
    }
  }
}
