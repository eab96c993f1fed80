const INTERVAL_MS = 50;
const BURST = 10;

/** Passes on a short burst of values at once, then one per interval, always ending on the latest. */
export class Progress {
  readonly #send: (value: unknown) => void;
  #held?: { value: unknown };
  /** Each value sent moves this on by one interval. Values go at once until it is a whole burst ahead of the clock. */
  #paidUntil = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(send: (value: unknown) => void) {
    this.#send = send;
  }

  report(value: unknown): void {
    this.#held = { value };
    this.sendIfDue();
    if (this.#held) this.#timer ??= setTimeout(() => this.flush(), INTERVAL_MS);
  }

  /** Goes by the clock, because a busy loop runs no timers. */
  sendIfDue(): void {
    if (this.#held && this.#paidUntil - performance.now() < INTERVAL_MS * BURST) this.flush();
  }

  flush(): void {
    const held = this.#held;
    if (!held) return;
    clearTimeout(this.#timer);
    this.#held = this.#timer = undefined;
    this.#paidUntil = Math.max(this.#paidUntil, performance.now()) + INTERVAL_MS;
    this.#send(held.value);
  }
}
