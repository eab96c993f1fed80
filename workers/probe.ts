// A busy worker reads no messages, and shared memory needs cross-origin isolation. A blob URL is one bit that both
// sides can reach without either: the page revokes it, and the worker asks for it synchronously.
import { makeFlag, type Flags, type Job, type Notice, type StopReason } from '../src/shared/protocol.js';

function isRevoked(url: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open('GET', url, false);
    request.send();
    return false;
  } catch {
    return true;
  }
}

let isAllowed = false;

/**
 * A CSP without `connect-src blob:` fails a request just as a revoke does, so one that must succeed is tried first.
 * That cannot wait for the first probe: in a worker that Chromium has terminated but lets run, every request fails.
 */
export function tryProbing(): void {
  const url = makeFlag();
  isAllowed = !isRevoked(url);
  URL.revokeObjectURL(url);
}

function read(flags: Flags): StopReason | undefined {
  if (isRevoked(flags.stop)) return isRevoked(flags.timeout) ? 'timeout' : 'cancelled';
}

/** Waits for the page's answer without yielding. */
function askPage(id: number, notify: (notice: Notice) => void): StopReason | undefined {
  const flags = { stop: makeFlag(), timeout: makeFlag() };
  const answered = makeFlag();
  notify({ toolpool: 'must_stop', id, flags, answered });
  while (!isRevoked(answered));
  const reason = read(flags);
  Object.values(flags).forEach(URL.revokeObjectURL);
  return reason;
}

/** Why a job must stop, if it must. Where the page cannot be asked, only that it is past `due` can be known. */
export function probe(job: Job, flags: Flags, notify: (notice: Notice) => void, due: number): StopReason | undefined {
  if (!isAllowed) return Date.now() > due ? 'timeout' : undefined;
  const reason = read(flags);
  // The flags are the whole worker's, so where calls share it, they only say that one of them must stop.
  return reason && job.isShared ? askPage(job.id, notify) : reason;
}
