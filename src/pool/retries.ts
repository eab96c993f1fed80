import type { EndReason } from '../shared/events.js';
import type { HostOptions } from './host.js';

/** Chromium lets a killed worker run for two seconds, and a busy machine adds to that. Any other lets go at once. */
const RETRY_MS = { killed: [200, 2_200, 4_000], other: [200] };

/**
 * When a lane tries a failed `setup` again. A worker that the lane has just lost may still hold a file or a lock, so the
 * times count from that loss, and a `setup` that fails after the last of them is not tried again.
 */
export class Retries {
  readonly #options: HostOptions;
  #times: number[] = [];
  #isWaiting = false;

  constructor(options: HostOptions) {
    this.#options = options;
  }

  /** Whether the next try is scheduled, and its time has not come. */
  get isWaiting(): boolean {
    return this.#isWaiting;
  }

  noteLoss(reason: EndReason | undefined): void {
    const now = this.#options.clock.now();
    const times = RETRY_MS[reason === 'killed' ? 'killed' : 'other'].map((ms) => now + ms);
    // A worker that was killed before this one may outlast it.
    this.#times = [...times, ...this.#times.filter((time) => time > times.at(-1)!)];
  }

  /** Starts the wait for the next try. False if none is left. */
  schedule(): boolean {
    const { clock, onChange } = this.#options;
    const now = clock.now();
    const next = this.#times.find((time) => time > now);
    if (next === undefined) return false;
    this.#isWaiting = true;
    clock.after(next - now, () => {
      this.#isWaiting = false;
      onChange();
    });
    return true;
  }
}
