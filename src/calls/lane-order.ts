import type { Call } from './call.js';

/** Lets a lane's calls be decided one at a time, across batches, so that none overtakes one that awaits a hook. */
export class LaneOrder {
  readonly #lines = new Map<string, Set<Call>>();

  join(lane: string, call: Call): void {
    const line = this.#lines.get(lane) ?? new Set();
    this.#lines.set(lane, line.add(call));
    this.#move(line);
  }

  /** The call was queued, or will never be. */
  leave(lane: string, call: Call): void {
    const line = this.#lines.get(lane);
    if (line?.delete(call) && line.size) queueMicrotask(() => this.#move(line));
  }

  #move(line: Set<Call>): void {
    for (const call of line) {
      if (call.phase === 'held') call.proceed();
      if (line.has(call)) return;
    }
  }
}
