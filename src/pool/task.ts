import { withResolvers } from '../shared/async.js';
import type { ToolError } from '../shared/errors.js';
import { applyChanges, type Changes } from '../shared/memory.js';
import {
  failure,
  returned,
  type CallQuestion,
  type Failed,
  type Job,
  type Outcome,
  type Question,
  type Repaired,
  type Returned,
  type ServiceQuestion,
  type StopReason,
} from '../shared/protocol.js';
import { CANCELLED } from '../shared/wording.js';
import type { Clock } from './clock.js';
import { Countdown } from './countdown.js';

/** Only a stalled database takes this long. */
const COMMIT_TIMEOUT_MS = 60_000;

/** The `key` of a job that no call has asked for. Those of calls start at 1. */
export const NO_CALL = 0;

/** Who a job is for. */
export interface Client {
  /** The key of the call, for events. */
  key: number;
  /** From the signal to the kill. */
  graceMs: number;
  /** In a lane: where to keep what the job commits. */
  kept?: Map<string, unknown>;
  /** For a service: the job that asked for it. The two commit together, or neither does. */
  principal?: Task;
  onRepair?(repaired: Repaired): void;
  onCall?(question: CallQuestion): Promise<Returned | Failed>;
  onService?(question: ServiceQuestion): Promise<Returned | Failed>;
  onProgress?(value: unknown): void;
  /** The tool threw after it was told to stop, or after its outcome was given. */
  onLateFailure?(failed: Failed): void;
}

/** What a task needs of the place where its job runs. */
export interface Controls {
  signal(task: Task, reason: StopReason, graceMs: number): void;
  /** Must end the task. */
  kill(task: Task): void;
  reply(task: Task, number: number, answer: Returned | Failed): void;
}

type State =
  | { phase: 'running'; disarm(): void }
  | { phase: 'stopping'; reason: StopReason; disarm(): void }
  | { phase: 'committing'; changes: Changes; disarm(): void }
  | { phase: 'ended' };

function timeoutOf({ kind, timeoutMs }: Job): ToolError {
  if (kind === 'setup') return { code: 'tool_error', message: `Its setup did not finish within ${timeoutMs} ms.` };
  const message = `The call timed out after ${timeoutMs} ms and was stopped. Ask for less work at once.`;
  return { code: 'timeout', message };
}

/** A job that was sent, as the page sees it: running → stopping or committing → ended. It owns the timeout and the kill. */
export class Task {
  readonly job: Job;
  client: Client;
  readonly countdown: Countdown;
  /** Whether the page has agreed not to stop it. */
  hasCommitted = false;
  readonly #controls: Controls;
  readonly #clock: Clock;
  readonly #outcome = withResolvers<Returned | Failed>();
  readonly #ended = withResolvers();
  /** True before the tool has ended, if a timeout or a cancel gave the outcome. */
  #hasOutcome = false;
  #state: State;

  constructor(job: Job, client: Client, controls: Controls, clock: Clock) {
    this.job = job;
    this.client = client;
    this.#controls = controls;
    this.#clock = clock;
    this.countdown = new Countdown(clock, job.timeoutMs, () => this.stop('timeout'));
    this.#state = { phase: 'running', disarm: () => this.countdown.stop() };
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
    if (state.phase === 'running') return this.countdown.isOverdue ? 'timeout' : undefined;
    if (state.phase === 'committing') return undefined;
    return state.phase === 'stopping' ? state.reason : 'cancelled';
  }

  /** Gives the outcome now, signals the tool, and kills it if it has not ended after the grace period. */
  stop(reason: StopReason): void {
    if (this.phase === 'committing') return;
    this.#settle(failure(reason === 'timeout' ? timeoutOf(this.job) : CANCELLED));
    this.#signal(reason, this.client.graceMs);
  }

  /** Stops the tool within `ms`, but waits for its outcome: it may have finished before it hears of this. */
  drain(ms: number): void {
    this.#signal('cancelled', Math.min(this.client.graceMs, ms));
  }

  /** A job that was stopped gets no answer: the signal ends its wait. */
  answer(number: number, question: Question): void {
    if (this.phase !== 'running') return;
    const reply = (answer: Returned | Failed): void => {
      if (this.phase === 'running' || this.phase === 'committing') this.#controls.reply(this, number, answer);
    };
    if (question.kind === 'call') void this.client.onCall?.(question).then(reply);
    else if (question.kind === 'service') void this.client.onService?.(question).then(reply);
    else {
      if (question.kind === 'commit') this.#commitWithPrincipal(question.changes);
      else this.countdown[question.kind]();
      reply(returned(undefined));
    }
  }

  /** The tool has ended. */
  finish(outcome: Outcome): void {
    if (outcome.status === 'stopped') {
      if (outcome.thrown) this.client.onLateFailure?.(outcome.thrown);
      // A tool that stops while it is `running` here saw its deadline pass before the page did.
      return this.lose(this.phase === 'running' ? timeoutOf(this.job) : CANCELLED);
    }
    const { kept } = this.client;
    if (kept && this.#state.phase === 'committing' && outcome.status === 'returned')
      applyChanges(kept, this.#state.changes);
    if (this.#hasOutcome && outcome.status === 'failed') this.client.onLateFailure?.(outcome);
    this.#settle(outcome);
    this.#end();
  }

  /** The tool will give no outcome. `error` is the reason, unless the task had been told to stop. */
  lose(error: ToolError): void {
    this.#settle(failure(this.phase === 'stopping' ? CANCELLED : error));
    this.#end();
  }

  #commitWithPrincipal(changes: Changes): void {
    const { principal } = this.client;
    if (principal?.mustStop) return this.stop('cancelled');
    if (principal?.phase === 'running') principal.#commit([]);
    this.#commit(changes);
  }

  #commit(changes: Changes): void {
    this.countdown.stop();
    // On a timer of its own, which outlasts a disposed pool's clock.
    const timer = setTimeout(() => {
      this.#settle(failure(timeoutOf(this.job)));
      this.#controls.kill(this);
    }, COMMIT_TIMEOUT_MS);
    this.#state = { phase: 'committing', changes, disarm: () => clearTimeout(timer) };
    this.hasCommitted = true;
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
    // A host keeps the tasks of its setups and its last job. The client's callbacks would keep a whole batch in memory.
    this.client = { key: this.client.key, graceMs: this.client.graceMs };
    this.#ended.resolve();
  }
}
