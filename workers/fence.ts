import type { Host } from '../src/runtime/host.js';
import { nextTask } from './next-task.js';

/**
 * Chromium lets a terminated worker finish its current task for two more seconds, and sends the requests that it
 * makes. It never starts another task, so a `fetch` that waits for one cannot leave a terminated worker.
 */
export function fenceFetch(host: Host): void {
  const send = self.fetch.bind(self);
  self.fetch = async (input, init) => {
    // Built now, as `fetch` would: the caller may reuse its `init` or body.
    const request = new Request(input, init);
    // A worker cannot tell which call is asking. With none running, it is what the last one left behind.
    const suspects = host.running.size || !host.last ? [...host.running.values()] : [host.last];
    for (const call of suspects) call.checkDeadline();

    // The second task lets in a cancel that is queued on the worker's other port.
    await nextTask();
    await nextTask();

    const now = performance.now();
    const allowed = suspects.some(({ graceEnd }) => graceEnd === undefined || (request.keepalive && now <= graceEnd));
    if (suspects[0] && !allowed) throw suspects[0].signal.reason;
    return send(request);
  };
}
