import type { Batch } from './batch.js';
import { checkPrevious, INCOMPLETE, readCall, type Intake } from './intake.js';
import type { ToolCall } from '../shared/call.js';

/** Gives a batch all its calls at once. */
export function feed(batch: Batch, calls: Intake[]): void {
  const { previous } = batch.options;
  try {
    if (previous) checkPrevious(calls, previous);
  } catch (error) {
    return batch.refuse(error);
  }
  for (const call of calls) batch.add(call);
}

/** Gives a batch its calls as a stream yields them. */
export async function feedStream(batch: Batch, stream: AsyncIterable<ToolCall>): Promise<void> {
  // Saved results are checked before anything runs, which takes every call.
  const collected: ToolCall[] = [];
  let last: ToolCall | undefined;
  try {
    const iterator = stream[Symbol.asyncIterator]();
    batch.onClose = () => {
      // The batch already has its reason to end, so a stream that fails to close adds nothing.
      Promise.resolve()
        .then(() => iterator.return?.())
        .catch(() => {});
    };
    batch.begin(0, false);
    while (batch.isOpen) {
      const step = await iterator.next();
      if (!batch.isOpen) return;
      if (step.done) {
        batch.onClose = undefined;
        // Only the end of a reply tells whether its last call was cut off.
        if (last?.incomplete) batch.calls.at(-1)!.intake.problem = INCOMPLETE;
        feed(batch, collected.map(readCall));
        return batch.begin(0, true);
      }
      if (batch.options.previous) {
        collected.push(step.value);
      } else {
        batch.add(readCall((last = step.value)));
        batch.begin(batch.calls.length - 1, false);
      }
    }
  } catch (cause) {
    if (batch.isOpen) batch.stop('BatchError', cause);
  }
}
