import type { ToolCall } from './call.js';
import type { CallEvent } from './events.js';
import { isText } from './options.js';
import type { AnyPool } from './tool-pool.js';

/**
 * Hears the events of a batch that is about to be run, given its first call, and not those of nested calls. Returns the
 * function that stops it.
 */
export function followBatch(
  pool: AnyPool,
  first: ToolCall | undefined,
  listener: (event: CallEvent) => void,
): () => void {
  const id = isText(first?.id) ? first.id : undefined;
  let batch: number | undefined;
  return pool.subscribe((event) => {
    if (!('batch' in event) || event.parent !== undefined) return;
    // `queued` has the name as sent, before any repair. `run` emits it before it returns, so a later batch with the same
    // call cannot come first.
    if (event.type === 'queued' && event.name === first?.name && event.providerCallId === id) batch ??= event.batch;
    if (event.batch === batch) listener(event);
  });
}
