import { nextTask } from '../shared/async.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A timer that fires this late waits `CATCH_UP_MS` more, for the messages that were held up with it. */
const LATE_MS = 5;
const CATCH_UP_MS = 20;

const PAGE_EVENTS = ['pagehide', 'freeze', 'pageshow', 'resume', 'visibilitychange'];

interface Alarm {
  due: number;
  ring(): void;
}

/**
 * All of a pool's time. It stands still while the page is frozen or in the back/forward cache, as the workers do.
 * Its alarms share one timer: nearly all are disarmed, and a timer for each would be a tenth of a call's cost.
 */
export class Clock {
  readonly #alarms = new Set<Alarm>();
  #timer?: { due: number; handle: ReturnType<typeof setTimeout> };
  #isCatchingUp = false;
  #frozenAt?: number;
  #frozenMs = 0;

  now(): number {
    return (this.#frozenAt ?? performance.now()) - this.#frozenMs;
  }

  /** Calls `ring` after `ms`, unless the returned function is called first. */
  after(ms: number, ring: () => void, from = this.now()): () => void {
    const alarm = { due: from + ms, ring };
    this.#alarms.add(alarm);
    // With no delay it still waits a microtask, so that the caller can finish what it is marking.
    if (ms === 0) queueMicrotask(() => this.#ring(alarm));
    else if (alarm.due < (this.#timer?.due ?? Infinity)) this.#wakeAt(alarm.due);
    return () => this.#alarms.delete(alarm);
  }

  dispose(): void {
    this.#alarms.clear();
    this.#sleep();
  }

  #wakeAt(due: number): void {
    if (!this.#timer) this.#listen('addEventListener');
    this.#setTimer(due);
    // A hidden Chromium page runs a timer that was set from a chain of timers only once a minute. A message ends the
    // chain, so the timer is set again from one.
    if (globalThis.document?.hidden) void nextTask().then(() => this.#timer && this.#setTimer(this.#timer.due));
  }

  #setTimer(due: number): void {
    clearTimeout(this.#timer?.handle);
    const ms = Math.min(Math.max(Math.ceil(due - this.now()), 1), LONGEST_TIMER_MS);
    this.#timer = { due, handle: setTimeout(() => this.#wake(due), ms) };
  }

  #wake(due: number): void {
    const now = this.now();
    // A timer fires late when the page was blocked, hidden or asleep, and the awaited message may be right behind it.
    if (now - due > LATE_MS && !this.#isCatchingUp) {
      this.#isCatchingUp = true;
      return this.#wakeAt(now + CATCH_UP_MS);
    }
    this.#isCatchingUp = false;
    for (const alarm of this.#alarms) if (alarm.due <= now) this.#ring(alarm);
    let next = Infinity;
    for (const alarm of this.#alarms) next = Math.min(next, alarm.due);
    if (next < Infinity) this.#wakeAt(next);
    else this.#sleep();
  }

  #ring(alarm: Alarm): void {
    if (this.#alarms.delete(alarm)) alarm.ring();
  }

  #sleep(): void {
    clearTimeout(this.#timer?.handle);
    this.#timer = undefined;
    this.#listen('removeEventListener');
    // The event that ends a freeze would go unheard.
    this.#thaw();
  }

  /** Only while the timer is set, so that the page does not keep a forgotten pool alive. */
  #listen(method: 'addEventListener' | 'removeEventListener'): void {
    // Capturing on the window also hears what is dispatched at the document.
    for (const type of PAGE_EVENTS) globalThis.window?.[method](type, this.#onPageEvent, true);
  }

  #thaw(): void {
    if (this.#frozenAt !== undefined) this.#frozenMs += performance.now() - this.#frozenAt;
    this.#frozenAt = undefined;
  }

  readonly #onPageEvent = ({ type }: Event): void => {
    if (type === 'pagehide' || type === 'freeze') this.#frozenAt ??= performance.now();
    if (type === 'pageshow' || type === 'resume') this.#thaw();
    if (this.#timer) this.#wakeAt(this.#timer.due);
  };
}
