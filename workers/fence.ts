import type { Runner } from '../src/runtime/runner.js';
import { nextTask } from '../src/shared/async.js';

/**
 * Chromium lets a terminated worker finish its current task for two more seconds, and sends the requests that it
 * makes. It never starts another task, so a `fetch` that waits for one cannot leave a terminated worker.
 */
export function fenceFetch(runner: Runner): void {
  const send = self.fetch.bind(self);
  self.fetch = async (input, init) => {
    // Built now, as `fetch` would: the caller may reuse its `init` or body.
    const request = new Request(input, init);
    // A worker cannot tell which call is asking. With none running, it is what the last one left behind.
    const suspects = runner.running.size || !runner.last ? [...runner.running.values()] : [runner.last];

    // The second task lets in a cancel that is queued on the worker's other port.
    await nextTask();
    await nextTask();

    const now = performance.now();
    const isAllowed = suspects.some(({ stopped }) => !stopped || (request.keepalive && now <= stopped.graceEnd));
    if (!isAllowed) suspects[0]?.throwIfStopped();
    return send(request);
  };
}
