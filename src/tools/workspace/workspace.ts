import type { InMemoryFs } from 'just-bash/browser';
import type { Invocation } from '../../runtime/invocation.js';
import { applyChanges, type Changes } from '../../shared/memory.js';
import type { ToolContext } from '../../shared/tool.js';
import { changesIn, checkEntries, mount, type Entries, type Entry } from './entries.js';
import { writeFiles, type Files } from './files.js';
import { ROOT } from './paths.js';
import type { Store } from './store.js';
import { Copy, type SyncAnswer, type SyncRequest } from './sync.js';

/** One call's view of the files. Nobody else sees what it changes until it is committed. */
class Transaction {
  readonly #entries: Entries;
  readonly #changes = new Map<string, Entry | undefined>();

  constructor(committed: Entries) {
    this.#entries = new Map(committed);
  }

  get changes(): Changes<Entry> {
    return [...this.#changes];
  }

  get entries(): Entries {
    return this.#entries;
  }

  /** Runs `work` on a copy of the files, and takes what it changed only if it returns. */
  async step<Value>(work: (fs: InMemoryFs) => Promise<Value>): Promise<Value> {
    const fs = await mount(this.#entries);
    const value = await work(fs);
    // Even `rm -rf` leaves the workspace's own folder, so that it is never taken for a new one.
    fs.mkdirSync(ROOT, { recursive: true });
    this.apply(await changesIn(fs, this.#entries));
    return value;
  }

  apply(changes: Changes<Entry>): void {
    applyChanges(this.#entries, changes);
    for (const [path, entry] of changes) this.#changes.set(path, entry);
  }
}

/** One step of the transaction that is a workspace tool's `state`. */
export function transact<Value>(context: ToolContext, work: (fs: InMemoryFs) => Promise<Value>): Promise<Value> {
  return (context.state as Transaction).step(work);
}

/** The one owner of a workspace's files. Every tool reads and changes them through a transaction of its own. */
export class Workspace {
  readonly #store: Store;
  readonly #initial: Files;
  readonly #copy = new Copy();

  constructor(store: Store, initial: Files) {
    this.#store = store;
    this.#initial = initial;
  }

  /** A workspace that is new, or whose database was deleted, begins with its initial files. */
  async begin(): Promise<Transaction> {
    const entries = await this.#store.load();
    const transaction = new Transaction(entries);
    if (entries.size === 0) await transaction.step((fs) => writeFiles(fs, this.#initial));
    return transaction;
  }

  async commit({ changes }: Transaction, job: Invocation): Promise<void> {
    if (changes.length > 0) await this.#store.save(changes, job);
  }

  async sync({ revision, changes }: SyncRequest, job: Invocation): Promise<SyncAnswer> {
    const transaction = await this.begin();
    if (!changes) return this.#copy.catchUp(revision, transaction.entries);
    this.#copy.checkUnchanged(revision, changes, transaction.entries);
    transaction.apply(changes);
    checkEntries(transaction.entries);
    await this.commit(transaction, job);
    return this.#copy.noteWritten(revision, changes);
  }
}
