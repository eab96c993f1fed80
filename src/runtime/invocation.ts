import { Progress } from './progress.js';
import type { CallNotice, Job, StopReason } from '../shared/protocol.js';
import type { ToolContext } from '../shared/tool.js';

/** Makes the function that asks, without yielding, whether the page has cancelled a call. */
export type MakeProbe = (key: number) => () => boolean;

/** What a call has of the worker, or the page, that it runs in. */
export interface Surroundings {
  notify(notice: CallNotice): void;
  makeProbe?: MakeProbe;
  /** In a lane's worker: what the page has kept for the lane, through `keep` notices, across kills. */
  memory?: Map<string, unknown>;
}

/** Under this key a context holds its `Invocation`, for the ready-made tools. */
export const INVOCATION = Symbol.for('toolpool.invocation');

// A probe costs 2 to 4 ms in Chromium. Short calls never pay for one.
const FIRST_POLL_MS = 10;
const POLL_MS = 70;

/** One running call, as its tool sees it. */
export class Invocation {
  readonly job: Job;
  readonly surroundings: Surroundings;
  /** Set once the call is cancelled: until then it may still send `keepalive` requests. */
  graceEnd?: number;
  readonly #controller = new AbortController();
  readonly #progress: Progress;
  #probe?: () => boolean;
  #deadline = Infinity;
  #nextPoll = Infinity;

  constructor(job: Job, surroundings: Surroundings) {
    this.job = job;
    this.surroundings = surroundings;
    this.#progress = new Progress((value) => surroundings.notify({ toolpool: 'progress', key: job.key, value }));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Starts the call's clock. */
  begin(state: unknown): ToolContext & { [INVOCATION]: Invocation } {
    const { callId, app, timeoutMs } = this.job;
    this.#deadline = performance.now() + timeoutMs;
    this.#nextPoll = Date.now() + FIRST_POLL_MS;
    return {
      [INVOCATION]: this,
      callId,
      app,
      state,
      signal: this.signal,
      progress: (value) => this.#progress.report(value),
      checkpoint: () => {
        // The cheapest clock there is. Reading it only every nth time would miss a cancel once a fast loop turns slow.
        if (Date.now() >= this.#nextPoll) this.#poll();
      },
    };
  }

  cancel(reason: StopReason, graceMs = Infinity): void {
    this.graceEnd = performance.now() + graceMs;
    this.#nextPoll = 0;
    this.#controller.abort(
      reason === 'timeout'
        ? new DOMException('The call timed out', 'TimeoutError')
        : new DOMException('The call was cancelled', 'AbortError'),
    );
  }

  /** Notices a missed deadline without the page, whose own word may be stuck behind a busy loop. */
  checkDeadline(): void {
    if (!this.signal.aborted && performance.now() > this.#deadline) this.cancel('timeout');
  }

  end(): void {
    this.#progress.flush();
    this.#deadline = Infinity;
    if (!this.signal.aborted) this.#nextPoll = Infinity;
  }

  #poll(): void {
    this.checkDeadline();
    if (!this.signal.aborted) {
      this.#progress.sendIfDue();
      this.#probe ??= this.surroundings.makeProbe?.(this.job.key);
      if (this.#probe?.()) this.cancel('cancelled');
    }
    this.signal.throwIfAborted();
    this.#nextPoll = Date.now() + POLL_MS;
  }
}
