import { withResolvers } from '../shared/async.js';
import type { ToolError } from '../shared/errors.js';
import {
  failure,
  type Failed,
  type Job,
  type Outcome,
  type Repaired,
  type Returned,
  type StopReason,
} from '../shared/protocol.js';
import { CANCELLED } from '../shared/wording.js';
import type { Clock } from './clock.js';

/** Who a job is for. */
export interface Client {
  /** The key of the call, for events. */
  key: number;
  /** From the signal to the kill. */
  graceMs: number;
  onRepair?(repaired: Repaired): void;
  onProgress?(value: unknown): void;
  /** The tool threw after it was told to stop, or after its outcome was given. */
  onLateFailure?(failed: Failed): void;
}

/** What a task needs of the place where its job runs. */
export interface Controls {
  signal(task: Task, reason: StopReason, graceMs: number): void;
  /** Must end the task. */
  kill(task: Task): void;
}

type State =
  | { phase: 'running'; due: number; disarm(): void }
  | { phase: 'stopping'; reason: StopReason; disarm(): void }
  | { phase: 'ended' };

function timeoutOf({ kind, timeoutMs }: Job): ToolError {
  if (kind === 'setup') return { code: 'tool_error', message: `Its setup did not finish within ${timeoutMs} ms.` };
  const message = `The call timed out after ${timeoutMs} ms and was stopped. Ask for less work at once.`;
  return { code: 'timeout', message };
}

/** A job that was sent, as the page sees it: running → stopping → ended. It owns the job's timeout and its kill. */
export class Task {
  readonly job: Job;
  readonly client: Client;
  readonly #controls: Controls;
  readonly #clock: Clock;
  readonly #outcome = withResolvers<Returned | Failed>();
  readonly #ended = withResolvers();
  #hasOutcome = false;
  #state: State;

  constructor(job: Job, client: Client, controls: Controls, clock: Clock) {
    this.job = job;
    this.client = client;
    this.#controls = controls;
    this.#clock = clock;
    const disarm = clock.after(job.timeoutMs, () => this.stop('timeout'));
    this.#state = { phase: 'running', due: clock.now() + job.timeoutMs, disarm };
  }

  /** The tool's own outcome, or the timeout, cancel or lost worker that came first. */
  get outcome(): Promise<Returned | Failed> {
    return this.#outcome.promise;
  }

  /** Resolves when the tool has really ended, or was killed. */
  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  get phase(): State['phase'] {
    return this.#state.phase;
  }

  /** Why the tool should not be running, even if the clock has not rung yet. */
  get mustStop(): StopReason | undefined {
    const state = this.#state;
    if (state.phase === 'running') return this.#clock.now() > state.due ? 'timeout' : undefined;
    return state.phase === 'stopping' ? state.reason : 'cancelled';
  }

  /** Gives the outcome now, signals the tool, and kills it if it has not ended after the grace period. */
  stop(reason: StopReason): void {
    this.#settle(failure(reason === 'timeout' ? timeoutOf(this.job) : CANCELLED));
    this.#signal(reason, this.client.graceMs);
  }

  /** Stops the tool within `ms`, but waits for its outcome: it may have finished before it hears of this. */
  drain(ms: number): void {
    this.#signal('cancelled', Math.min(this.client.graceMs, ms));
  }

  /** The tool has ended. */
  finish(outcome: Outcome): void {
    if (outcome.status === 'stopped') {
      if (outcome.thrown) this.client.onLateFailure?.(outcome.thrown);
      // A tool that stops while it is `running` here saw its deadline pass before the page did.
      return this.lose(this.phase === 'running' ? timeoutOf(this.job) : CANCELLED);
    }
    if (this.#hasOutcome && outcome.status === 'failed') this.client.onLateFailure?.(outcome);
    this.#settle(outcome);
    this.#end();
  }

  /** The tool will give no outcome. `error` is the reason, unless the task had been told to stop. */
  lose(error: ToolError): void {
    this.#settle(failure(this.phase === 'running' ? error : CANCELLED));
    this.#end();
  }

  #signal(reason: StopReason, graceMs: number): void {
    if (this.#state.phase !== 'running') return;
    this.#state.disarm();
    this.#state = { phase: 'stopping', reason, disarm: this.#clock.after(graceMs, () => this.#controls.kill(this)) };
    this.#controls.signal(this, reason, graceMs);
  }

  #settle(outcome: Returned | Failed): void {
    this.#hasOutcome = true;
    this.#outcome.resolve(outcome);
  }

  #end(): void {
    if (this.#state.phase !== 'ended') this.#state.disarm();
    this.#state = { phase: 'ended' };
    this.#ended.resolve();
  }
}
