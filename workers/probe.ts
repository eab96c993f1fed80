import type { MakeProbe } from '../src/runtime/invocation.js';
import type { CallNotice } from '../src/shared/protocol.js';

function resolves(url: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open('GET', url, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

/**
 * A busy worker reads no messages, and shared memory needs cross-origin isolation. A blob URL is one bit that both
 * sides can reach without either: the worker makes one for the call, and the page revokes it to cancel.
 */
export function blobProbes(notify: (notice: CallNotice) => void): MakeProbe {
  let usable: boolean | undefined;
  return (key) => {
    if (usable === false) return () => false;
    const url = URL.createObjectURL(new Blob());
    // A CSP without `connect-src blob:` fails the request just as a cancel does, so try before the page can revoke.
    usable ??= resolves(url);
    notify({ toolpool: 'probe', key, url });
    return () => usable! && !resolves(url);
  };
}
