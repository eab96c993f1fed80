const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LATE_MS = 5;
const LANDING_MS = 20;

/**
 * Calls `expire` after `ms`, unless the returned function is called first. A timer fires late when the page was
 * blocked, hidden or asleep, and the awaited message may be right behind it, so a late one waits a moment more.
 */
export function deadline(ms: number, expire: () => void): () => void {
  if (ms > LONGEST_TIMER_MS) return () => {};
  if (!ms) {
    // At once, but after the caller has marked everything else that it is stopping.
    let armed = true;
    queueMicrotask(() => armed && expire());
    return () => (armed = false);
  }
  const due = performance.now() + ms;
  let timer = setTimeout(() => {
    if (performance.now() - due > LATE_MS) timer = setTimeout(expire, LANDING_MS);
    else expire();
  }, ms);
  return () => clearTimeout(timer);
}

/** Runs `work` in a microtask, once for all the requests made until then. */
export function coalesced(work: () => void): () => void {
  let requested = false;
  const run = (): void => {
    requested = false;
    work();
  };
  return () => {
    if (!requested) void Promise.resolve().then(run);
    requested = true;
  };
}

/** Deadlines that share one timer. Nearly all are disarmed, and a timer of its own would be a tenth of a call's cost. */
export class Deadlines {
  readonly #armed = new Set<{ due: number; expire(): void }>();
  #next = Infinity;
  /** Drops the timer. */
  dispose?: () => void;

  add(ms: number, expire: () => void): () => void {
    const entry = { due: performance.now() + ms, expire };
    this.#armed.add(entry);
    this.#wakeBy(entry.due);
    return () => this.#armed.delete(entry);
  }

  #wakeBy(due: number): void {
    if (due >= this.#next) return;
    this.#next = due;
    this.dispose?.();
    this.dispose = deadline(Math.max(Math.ceil(due - performance.now()), 1), () => {
      const now = Math.max(performance.now(), due);
      this.#next = Infinity;
      for (const entry of this.#armed) {
        if (entry.due > now) this.#wakeBy(entry.due);
        else if (this.#armed.delete(entry)) entry.expire();
      }
    });
  }
}
