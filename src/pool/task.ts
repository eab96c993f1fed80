import type { ErrorCode } from '../shared/errors.js';
import type { CallNotice, Job, Outcome, StopReason, ToolSpec } from '../shared/protocol.js';
import { deadline, type Deadlines } from './timing.js';

/** Where a task runs: a worker, or the page. */
export interface Place {
  /** Absent on the page. */
  readonly id?: number;
  signal(task: Task, reason: StopReason, graceMs: number): void;
  /** Must end the task. */
  kill(task: Task): void;
}

export interface TaskRequest {
  job: Job;
  /** The arguments of a job that wants its `value`. */
  args?: unknown;
  tool: ToolSpec;
  graceMs: number;
  /** Once this has aborted the task does not start, even if its owner has not yet heard. */
  signal?: AbortSignal;
  onStart?(worker: number | undefined): void;
  onProgress?(value: unknown): void;
  /** The first outcome. Not called after `stop`. */
  onOutcome(outcome: Outcome): void;
  /** How the tool really ended, after it was stopped. */
  onLate?(outcome: Outcome): void;
  /** The tool has returned, or was killed, or will never start. */
  onEnd?(): void;
}

type TaskState =
  { phase: 'queued' | 'ended' } | { phase: 'setting_up' | 'running' | 'stopping'; place: Place; disarm?: () => void };

/** One job's life: queued → setting_up → running → stopping → ended, skipping what does not apply. */
export class Task {
  readonly request: TaskRequest;
  /** Its lane lost a worker since the last answer. */
  afterReset = false;
  /** True from before `onStart`: a tool starts after its setup without waiting for the page to hear of it. */
  mayHaveRun = false;
  readonly #deadlines: Deadlines;
  readonly #onChange: () => void;
  #state: TaskState = { phase: 'queued' };
  #probeUrl?: string;

  /** `onChange` hears when the task gives up its slot: on being stopped, and on ending. */
  constructor(request: TaskRequest, deadlines: Deadlines, onChange: () => void) {
    this.request = request;
    this.#deadlines = deadlines;
    this.#onChange = onChange;
  }

  get phase(): TaskState['phase'] {
    return this.#state.phase;
  }

  assign(place: Place, startTimeoutMs: number): void {
    const { tool, job } = this.request;
    this.mayHaveRun = job.wants !== 'check';
    if (!tool.hasSetup || job.wants === 'check') return this.#begin(place);
    const expire = (): void => this.#expire('tool_error', `Its setup did not finish within ${startTimeoutMs} ms.`);
    this.#enter({ phase: 'setting_up', place, disarm: deadline(startTimeoutMs, expire) });
  }

  hear(notice: CallNotice): void {
    const state = this.#state;
    if (notice.toolpool === 'probe') {
      this.#probeUrl = notice.url;
      if (state.phase === 'stopping') this.#revokeProbe();
    } else if (notice.toolpool === 'progress') {
      if (state.phase === 'running') this.request.onProgress?.(notice.value);
    } else if (state.phase === 'setting_up') {
      this.#begin(state.place);
    }
  }

  /** Signals the tool, and kills it if it has not ended after the grace period. */
  stop(reason: StopReason, maxGraceMs = Infinity): void {
    const state = this.#state;
    if (state.phase === 'queued') return this.end();
    if (state.phase !== 'running' && state.phase !== 'setting_up') return;
    const { place } = state;
    const graceMs = Math.min(this.request.graceMs, maxGraceMs);
    this.#enter({ phase: 'stopping', place, disarm: deadline(graceMs, () => place.kill(this)) });
    this.#revokeProbe();
    place.signal(this, reason, graceMs);
    this.#onChange();
  }

  /** The tool has ended with this outcome. */
  finish(outcome: Outcome): void {
    const live = this.#isLive();
    // Signalled, yet not by the page: the tool saw its own deadline pass first.
    if (live && outcome.signalled) this.#report('timeout', this.#timeoutMessage());
    if (live && !outcome.signalled) this.request.onOutcome(outcome);
    else this.request.onLate?.(outcome);
    this.end();
  }

  /** Its worker is gone, or never came. */
  fail(code: ErrorCode, message: string): void {
    if (this.#isLive()) this.#report(code, message);
    this.end();
  }

  end(): void {
    if (this.phase === 'ended') return;
    this.#enter({ phase: 'ended' });
    this.#revokeProbe();
    this.#onChange();
    this.request.onEnd?.();
  }

  #isLive(): boolean {
    return this.phase !== 'stopping' && this.phase !== 'ended';
  }

  #begin(place: Place): void {
    const expire = (): void => this.#expire('timeout', this.#timeoutMessage());
    this.#enter({ phase: 'running', place, disarm: this.#deadlines.add(this.request.job.timeoutMs, expire) });
    this.request.onStart?.(place.id);
  }

  #timeoutMessage(): string {
    return `The call timed out after ${this.request.job.timeoutMs} ms and was stopped. Ask for less work at once.`;
  }

  #expire(code: ErrorCode, message: string): void {
    this.stop('timeout');
    this.#report(code, message);
  }

  #report(code: ErrorCode, message: string): void {
    this.request.onOutcome({ key: this.request.job.key, error: { code, message } });
  }

  #enter(state: TaskState): void {
    if ('disarm' in this.#state) this.#state.disarm?.();
    this.#state = state;
  }

  #revokeProbe(): void {
    if (this.#probeUrl) URL.revokeObjectURL(this.#probeUrl);
    this.#probeUrl = undefined;
  }
}
