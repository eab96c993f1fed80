import { applyChanges, type Changes } from '../../shared/memory.js';
import type { Invocation } from '../../runtime/invocation.js';
import type { Entries, Entry } from './entries.js';
import { Handover } from './handover.js';

/** Where files are between calls: somewhere that outlives the worker. */
export interface Store {
  /** Empty for a workspace that was never written to. */
  load(): Promise<Entries>;
  /** All or nothing, and nothing if the job was stopped. Once this has begun to write, the job cannot be. */
  save(changes: Changes<Entry>, job: Invocation): Promise<void>;
}

/** Names one state of the files. */
export const newRevision = (): string => crypto.getRandomValues(new Uint32Array(2)).join('-');

/** Has the page keep the files for the lane. They last as long as the pool, and leave nothing on disk. */
export function pageStore(kept: Entries): Store {
  const entries = new Map(kept);
  return {
    load: async () => entries,
    async save(changes, job) {
      const handover = new Handover();
      await job.commit(handover.seal(handover.copyChanges(changes)));
      applyChanges(entries, changes);
    },
  };
}
