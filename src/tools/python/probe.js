// oxlint-disable-next-line no-unused-vars
function makeProbe(liveFlag) {
  // Tells busy Python of a stop, without shared memory: the frame revokes a blob URL, which this asks for.
  const POLL_MS = 40;
  const NAP_MS = 10;
  const SIGINT = 2;

  function isLive(url) {
    try {
      const request = new XMLHttpRequest();
      request.open('GET', url, false);
      request.send();
      return request.status === 200;
    } catch {
      return false;
    }
  }

  // A CSP without `connect-src blob:` fails a request just as a revoke does.
  const isAllowed = isLive(liveFlag);
  let [flag, nextPoll] = [undefined, Infinity];

  function mustStop() {
    if (Date.now() < nextPoll) return false;
    const isRevoked = !isLive(flag);
    nextPoll = Date.now() + POLL_MS;
    return isRevoked;
  }

  // Memory that only this thread has needs no cross-origin isolation. Where it is refused all the same, a nap spins.
  let cell;
  try {
    cell = new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
    Atomics.wait(cell, 0, 0, 0);
  } catch {
    cell = undefined;
  }

  return {
    /** For `setInterruptBuffer`, which only reads and writes index 0. */
    buffer: Object.defineProperty({}, 0, { get: () => (mustStop() ? SIGINT : 0), set() {} }),

    /** Without a flag, it watches nothing. */
    watch(url) {
      flag = url;
      nextPoll = url && isAllowed ? Date.now() + POLL_MS : Infinity;
    },

    /** Waits for a part of `ms`, and says whether to stop. */
    nap(ms) {
      if (cell) Atomics.wait(cell, 0, 0, Math.min(ms, NAP_MS));
      return mustStop();
    },
  };
}
