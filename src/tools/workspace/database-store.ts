import { applyChanges } from '../../shared/memory.js';
import type { Entries, Entry } from './entries.js';
import { newRevision, type Store } from './store.js';

/** Users' files are in this format: a new version must migrate them. */
const VERSION = 1;
const STORES = ['entries', 'meta'];

export class Conflict extends Error {}

function settled<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Keeps the files in IndexedDB, where other tabs may be using them too. */
export function databaseStore(name: string): Store {
  let entries: Entries = new Map();
  /** Of `entries`. Every save draws a new one. */
  let revision: unknown;

  // A connection per transaction, so that none is in the way of `deleteDatabase`.
  async function transact(
    mode: IDBTransactionMode,
    work: (transaction: IDBTransaction) => Promise<void>,
  ): Promise<void> {
    const opening = indexedDB.open(`toolpool-workspace:${name}`, VERSION);
    opening.onupgradeneeded = () => STORES.forEach((store) => opening.result.createObjectStore(store));
    const database = await settled(opening);
    const transaction = database.transaction(STORES, mode);
    database.close();
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    await Promise.all([work(transaction), committed]);
  }

  const revisionIn = (transaction: IDBTransaction): Promise<unknown> =>
    settled(transaction.objectStore('meta').get('revision'));

  return {
    async load() {
      await transact('readonly', async (transaction) => {
        const stored = await revisionIn(transaction);
        if (stored === revision) return;
        const store = transaction.objectStore('entries');
        const [paths, values] = await Promise.all([settled(store.getAllKeys()), settled<Entry[]>(store.getAll())]);
        entries = new Map(paths.map((path, index) => [path as string, values[index]!]));
        revision = stored;
      });
      return entries;
    },

    async save(changes, job) {
      await job.commit([]);
      const next = newRevision();
      await transact('readwrite', async (transaction) => {
        if ((await revisionIn(transaction)) !== revision) {
          throw new Conflict('The call changed no file. Another tab changed the workspace meanwhile. Call again.');
        }
        const store = transaction.objectStore('entries');
        for (const [path, entry] of changes) {
          if (entry) store.put(entry, path);
          else store.delete(path);
        }
        transaction.objectStore('meta').put(next, 'revision');
      });
      applyChanges(entries, changes);
      revision = next;
    },
  };
}
