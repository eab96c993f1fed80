import type { CancelScope } from '../shared/cancel-scope.js';

/** A stream's items, until `scope` is cancelled. That ends the reading at once, even in the middle of a wait. */
export async function* untilCancelled<Item>(stream: AsyncIterable<Item>, scope: CancelScope): AsyncGenerator<Item> {
  const iterator = stream[Symbol.asyncIterator]();
  let isFinished = false;
  try {
    while (!scope.isCancelled) {
      const step = await scope.wait(Promise.resolve(iterator.next()));
      isFinished = step.done === true;
      if (step.done) return;
      yield step.value;
    }
  } finally {
    // There is already a reason to stop, so a stream that fails to close adds nothing.
    if (!isFinished) (async () => iterator.return?.())().catch(() => {});
  }
}
