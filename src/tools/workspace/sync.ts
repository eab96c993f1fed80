// The service through which an interpreter keeps a copy of /workspace, moving only the files that differ.
import { applyChanges, type Changes } from '../../shared/memory.js';
import type { Entries, Entry } from './entries.js';
import { Handover } from './handover.js';
import { ROOT } from './paths.js';
import { newRevision } from './store.js';

/** `revision` names what the copy holds. With `changes` they are written, and without them the copy is caught up. */
export interface SyncRequest {
  revision?: string;
  changes?: Changes<Entry>;
}

/** What the copy must do to hold `revision`. If `isWhole`, it first drops all that it has. */
export interface SyncAnswer {
  revision?: string;
  changes: Changes<Entry>;
  isWhole: boolean;
}

/** What the copy that last caught up holds. An entry is never altered, so one that differs is another object. */
export class Copy {
  #revision = newRevision();
  #entries: Entries = new Map();

  catchUp(revision: string | undefined, current: Entries): SyncAnswer {
    const isWhole = revision !== this.#revision;
    if (isWhole) this.#entries = new Map();
    const changes: Changes<Entry> = [];
    for (const [path, entry] of current) {
      if (path.startsWith(`${ROOT}/`) && this.#entries.get(path) !== entry) changes.push([path, entry]);
    }
    for (const path of this.#entries.keys()) if (!current.has(path)) changes.push([path, undefined]);
    if (isWhole || changes.length > 0) this.#take(changes);

    const handover = new Handover();
    return handover.seal({ revision: this.#revision, changes: handover.copyChanges(changes), isWhole });
  }

  /** Throws if `changes` would overwrite what the copy has not seen. Of a copy that is not known, nothing can be said. */
  checkUnchanged(revision: string | undefined, changes: Changes<Entry>, current: Entries): void {
    if (revision !== this.#revision) return;
    const [path] =
      changes.find(([changed, entry]) => {
        const now = current.get(changed);
        return now !== this.#entries.get(changed) && !(now?.type === 'directory' && entry?.type === 'directory');
      }) ?? [];
    if (path) throw new Error(`Another call changed ${path} meanwhile.`);
  }

  /** The copy's own changes were written. */
  noteWritten(revision: string | undefined, changes: Changes<Entry>): SyncAnswer {
    const isKnown = revision === this.#revision;
    if (isKnown) this.#take(changes);
    return { revision: isKnown ? this.#revision : undefined, changes: [], isWhole: false };
  }

  #take(changes: Changes<Entry>): void {
    applyChanges(this.#entries, changes);
    this.#revision = newRevision();
  }
}
