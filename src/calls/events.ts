import { coalesced } from '../pool/timing.js';
import type { WorkerEvent } from '../pool/worker.js';
import type { Severity, Thrown } from '../shared/errors.js';
import type { CallIdentity, ToolResult } from '../shared/call.js';

export type CallNews =
  | { type: 'queued'; arguments: unknown }
  /** `worker` is absent for a page tool. */
  | { type: 'started'; worker?: number }
  | { type: 'progress'; value: unknown }
  | { type: 'finished' | 'failed' | 'deferred'; result: ToolResult }
  | { type: 'background_error'; error: Thrown; severity: Severity };

type CallEvent = CallNews & CallIdentity & { batch: number; index: number };

/** `time` is in milliseconds since the epoch, on a clock that never goes back. */
export type PoolEvent = (CallEvent | WorkerEvent) & { time: number };

/** Delivers events between the pool's steps, never inside one, so that a listener may call the pool. */
export class Events {
  readonly listeners = new Set<(event: PoolEvent) => void>();
  readonly #queue: PoolEvent[] = [];
  readonly #flushSoon = coalesced(() => this.flush());
  #flushing = false;

  emit(event: CallEvent | WorkerEvent): void {
    if (!this.listeners.size) return;
    this.#queue.push({ ...event, time: performance.timeOrigin + performance.now() });
    this.#flushSoon();
  }

  flush(): void {
    if (this.#flushing) return;
    this.#flushing = true;
    for (const event of this.#queue) {
      for (const listener of this.listeners) {
        try {
          listener(event);
        } catch (error) {
          console.error(error);
        }
      }
    }
    this.#queue.length = 0;
    this.#flushing = false;
  }
}
