import type { Clock } from './clock.js';

/** A job's running time. It stands still for as long as any pause lasts. */
export class Countdown {
  readonly #clock: Clock;
  readonly #expire: () => void;
  #state: { phase: 'running'; due: number; disarm(): void } | { phase: 'paused'; leftMs: number } | { phase: 'over' };
  #pauses = 0;

  constructor(clock: Clock, ms: number, expire: () => void) {
    this.#clock = clock;
    this.#expire = expire;
    this.#state = { phase: 'running', due: clock.now() + ms, disarm: clock.after(ms, expire) };
  }

  /** True even if the clock has not rung yet, as it cannot while a page tool is busy. */
  get isOverdue(): boolean {
    return this.#state.phase === 'running' && this.#clock.now() > this.#state.due;
  }

  pause(): void {
    this.#pauses++;
    if (this.#state.phase !== 'running') return;
    this.#state.disarm();
    this.#state = { phase: 'paused', leftMs: Math.max(this.#state.due - this.#clock.now(), 0) };
  }

  resume(): void {
    this.#pauses--;
    if (this.#state.phase !== 'paused' || this.#pauses > 0) return;
    const { leftMs } = this.#state;
    this.#state = {
      phase: 'running',
      due: this.#clock.now() + leftMs,
      disarm: this.#clock.after(leftMs, this.#expire),
    };
  }

  stop(): void {
    if (this.#state.phase === 'running') this.#state.disarm();
    this.#state = { phase: 'over' };
  }
}
