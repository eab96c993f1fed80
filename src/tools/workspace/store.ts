import { applyChanges, type Changes } from '../../shared/memory.js';
import { invocationOf } from '../ready-made.js';
import type { ToolContext } from '../../shared/tool.js';
import type { Entries, Entry } from './entries.js';

/** Where files are between calls: somewhere that outlives the worker. */
export interface Store {
  /** Empty for a workspace that was never written to. */
  load(context: ToolContext): Promise<Entries>;
  /** All or nothing. */
  save(changes: Changes<Entry>, context: ToolContext): Promise<void>;
}

/** Has the page keep something for this lane's later workers. One message, so it arrives whole or not at all. */
export function keepOnPage(changes: Changes, context: ToolContext): void {
  const { environment, job } = invocationOf(context);
  environment.notify({ toolpool: 'keep', id: job.id, changes });
  applyChanges(environment.memory!, changes);
}

/** Lasts as long as the pool, and leaves nothing on disk. */
export const pageStore: Store = {
  load: async (context) => invocationOf(context).environment.memory as Entries,
  save: async (changes, context) => keepOnPage(changes, context),
};
