import type { Clock } from './clock.js';

type State =
  { phase: 'running'; due: number; disarm(): void } | { phase: 'paused'; leftMs: number } | { phase: 'over' };

/** A job's running time. It stands still for as long as any pause lasts. */
export class Countdown {
  readonly #clock: Clock;
  readonly #expire: () => void;
  #state: State;
  #pauses = 0;

  constructor(clock: Clock, ms: number, expire: () => void) {
    this.#clock = clock;
    this.#expire = expire;
    this.#state = this.#runFor(ms);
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
    this.#state = this.#runFor(this.#state.leftMs);
  }

  stop(): void {
    if (this.#state.phase === 'running') this.#state.disarm();
    this.#state = { phase: 'over' };
  }

  #runFor(ms: number): State {
    const now = this.#clock.now();
    return { phase: 'running', due: now + ms, disarm: this.#clock.after(ms, this.#expire, now) };
  }
}
