import { transfer } from '../../shared/clone.js';
import type { Changes } from '../../shared/memory.js';
import type { Entry } from './entries.js';

/** A buffer costs something to move, so thousands of small ones are quicker copied. */
const MIN_MOVED_BYTES = 64 * 1_024;

/** Copies of contents that leave the workspace. Large ones move to the page, which would stall to copy them itself. */
export class Handover {
  readonly #copies = new Map<Uint8Array, Uint8Array<ArrayBuffer>>();

  /** One copy for all the links to a file. */
  copy(content: Uint8Array): Uint8Array<ArrayBuffer> {
    if (!this.#copies.has(content)) this.#copies.set(content, new Uint8Array(content));
    return this.#copies.get(content)!;
  }

  copyChanges(changes: Changes<Entry>): Changes<Entry> {
    return changes.map(([path, entry]) => [
      path,
      entry?.type === 'file' ? { ...entry, content: this.copy(entry.content) } : entry,
    ]);
  }

  /** Marks the value that holds the copies. */
  seal<Value>(value: Value): Value {
    const large = [...this.#copies.values()].filter(({ length }) => length >= MIN_MOVED_BYTES);
    return transfer(
      value,
      large.map(({ buffer }) => buffer),
    );
  }
}
