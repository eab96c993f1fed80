// The files and tables as they stand, for the Data card and for a real model's system prompt.
import type { Item } from './database/tables.js';
import { pool } from './pool.js';

const MAY_CHANGE_DATA = new Set(['add_file', 'workspace_write', 'sql_write', 'shell', 'apply_patch', 'run_python']);

let latest: Promise<Item[]> | undefined;

export function listing(): Promise<Item[]> {
  latest ??= pool.call('list_data', {});
  // A failure is not kept, so that the next caller tries again.
  latest.catch(() => (latest = undefined));
  return latest;
}

/** Lists now, and after each change. That also loads a changed CSV file, off the clock of the query that will want it. */
export function keepListing(listener: (listing: Promise<Item[]>) => void): void {
  const isWaiting = (): boolean =>
    pool.snapshot().calls.some(({ name, phase }) => name === 'list_data' && phase !== 'running');
  pool.subscribe((event) => {
    const hasEnded = event.type === 'finished' || event.type === 'failed';
    // A listing that has yet to start will see this change too.
    if (!hasEnded || !MAY_CHANGE_DATA.has(event.name) || event.parent !== undefined || isWaiting()) return;
    latest = undefined;
    listener(listing());
  });
  listener(listing());
}
