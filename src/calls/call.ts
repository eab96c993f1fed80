import type { Task, TaskRequest } from '../pool/task.js';
import { severityOf, toError, type Severity, type ToolError } from '../shared/errors.js';
import { NO_OUTPUT, type Answer } from '../shared/output.js';
import type { Checked, Job, Outcome, ToolSpec } from '../shared/protocol.js';
import { cut, toPlain } from '../shared/text.js';
import type { Batch } from './batch.js';
import type { CallNews } from './events.js';
import { Hooks } from './hooks.js';
import type { Intake } from './intake.js';
import { CANCELLED, failed, LANE_RESET, refused, undescribed, type Ending } from './results.js';
import type { CallIdentity, CallInfo, ToolResult } from '../shared/call.js';

/**
 * held:      waits for its turn: behind a stream, a lane or a sequence
 * deciding:  being validated, approved or guarded
 * queued:    waits for a worker, or for `setup`
 * running:   its clock runs
 * draining:  told to stop because a sibling failed, and not yet ended
 * reviewing: post-invoke: `formatError` and output guardrails
 */
export type CallPhase = 'held' | 'deciding' | 'queued' | 'running' | 'draining' | 'reviewing' | 'done';

const DRAIN_MS = 250;

/** One call's life, from its place in a batch to its one result. */
export class Call {
  readonly identity: CallIdentity;
  readonly index: number;
  readonly intake: Intake;
  phase: CallPhase = 'held';
  tool?: ToolSpec;
  result?: ToolResult;
  /** The tool's own outcome, for `pool.call`. */
  outcome?: Outcome;
  /** Later positions that repeat this call. */
  readonly twins: Call[] = [];
  readonly #batch: Batch;
  #task?: Task;
  #hooks?: Hooks;
  #checked?: Checked;
  /** What it ends as if it is cut short: an escalating failure stays one. */
  #fallback?: Ending;

  constructor(batch: Batch, index: number, identity: CallIdentity, intake: Intake) {
    this.#batch = batch;
    this.index = index;
    this.identity = identity;
    this.intake = intake;
  }

  /** It has its result, and its tool is no longer running. */
  get isOver(): boolean {
    return this.phase === 'done' && (this.#task?.phase ?? 'ended') === 'ended';
  }

  emit(news: CallNews): void {
    const { pool, id } = this.#batch;
    if (pool.events.listeners.size) pool.events.emit({ ...news, ...this.identity, batch: id, index: this.index });
  }

  /** Its turn has come. */
  proceed(): void {
    const { direct, policy } = this.#batch;
    const { input, output } = policy.guardrails ?? {};
    if (this.#batch.isBehindDeferred(this)) return this.#defer();
    if (direct || !(this.tool!.needsApproval || input?.length || output?.length)) return this.#invoke();

    this.#enter('deciding');
    this.#submit('check', {
      onOutcome: (outcome) => {
        if (outcome.error) return this.fail(outcome.error, outcome.severity);
        const checked = (this.#checked = outcome.value as Checked);
        this.#consult(
          (hooks) => hooks.admit(checked.needsApproval ? this.#batch.pool.approvals : undefined),
          (refusal) => (refusal === 'defer' ? this.#defer() : refusal ? this.end(refusal) : this.#invoke()),
        );
      },
      onEnd: this.#batch.wake,
    });
  }

  /** `shown` is what the tool gave beside its failure. */
  fail(error: ToolError, severity: Severity = 'error', shown?: Answer): void {
    const ending = this.#failed(error);
    if (!this.#escalates(severity))
      return this.#review({ ...shown, ...ending }, !!shown || error.code === 'tool_error');
    this.#fallback = this.#batch.policy.formatError ? undescribed(ending) : ending;
    this.#review(ending, false);
    this.#batch.escalate({ index: this.index, source: 'direct', severity, cause: toError(error, severity) });
  }

  cancel(): void {
    if (this.phase === 'done') return;
    this.#task?.stop('cancelled');
    this.end(this.#fallback ?? this.#failed(CANCELLED));
  }

  /** A sibling's failure has escalated. */
  drain(): void {
    if (this.phase === 'reviewing' || this.phase === 'done') return;
    if (this.phase === 'deciding' || (this.#task?.phase ?? 'queued') === 'queued') return this.cancel();
    this.#enter('draining');
    this.#task!.stop('cancelled', DRAIN_MS);
  }

  /** The first ending wins. */
  end(ending: Ending): void {
    if (this.phase === 'done') return;
    this.#hooks?.withdraw();
    const note = this.#task?.afterReset ? LANE_RESET : '';
    const result = (this.result = this.#toResult(ending, note));
    this.#enter('done');
    this.emit({
      type: result.status === 'ok' ? 'finished' : result.status === 'pending' ? 'deferred' : 'failed',
      result,
    });
    for (const twin of this.twins) twin.copy(this);
  }

  copy(original: Call): void {
    const { callId: _callId, ...ending } = original.result!;
    this.end(ending);
  }

  #enter(phase: CallPhase): void {
    const from = this.phase;
    this.phase = phase;
    this.#batch.moved(this, from);
  }

  #defer(): void {
    this.end({ status: 'pending', content: '', arguments: toPlain(this.#info().arguments) });
  }

  #invoke(): void {
    const { direct } = this.#batch;
    this.#enter('queued');
    this.#submit(direct ? 'value' : 'answer', {
      onStart: (worker) => {
        this.#enter('running');
        this.emit({ type: 'started', worker });
      },
      onProgress: (value) => this.emit({ type: 'progress', value }),
      onOutcome: (outcome) => {
        if (direct) this.outcome = outcome;
        if (outcome.error) this.fail(outcome.error, outcome.severity, outcome.value as Answer | undefined);
        else this.#review({ status: 'ok', ...(direct ? { content: NO_OUTPUT } : (outcome.value as Answer)) }, true);
      },
      onLate: (outcome) => this.#hearLate(outcome),
      onEnd: () => (this.phase === 'draining' ? this.cancel() : this.#batch.wake()),
    });
  }

  #submit(wants: Job['wants'], listeners: Omit<TaskRequest, 'job' | 'tool' | 'graceMs'>): void {
    const { options, pool } = this.#batch;
    const { key, callId, name } = this.identity;
    const tool = this.tool!;
    const timeoutMs = options.timeoutMs ?? tool.timeoutMs ?? pool.timeoutMs;
    const app = options.app === undefined ? pool.app : options.app;
    const job: Job = { key, callId, name, wants, timeoutMs, app, maxOutputChars: pool.maxOutputChars };
    // Validating twice could draw a random default again, or transform a value twice.
    if (this.#checked) job.args = this.#checked.args;
    if (!this.#checked?.exact) job.json = this.intake.json;
    const args = wants === 'value' ? this.intake.value : undefined;
    const graceMs = tool.cancelGraceMs ?? pool.cancelGraceMs;
    this.#task = pool.scheduler.submit({ job, args, tool, graceMs, signal: options.signal, ...listeners });
  }

  #review(ending: Ending, guarded: boolean): void {
    const { formatError, guardrails } = this.#batch.policy;
    if (!(ending.error && formatError) && !(guarded && guardrails?.output?.length)) return this.end(ending);
    this.#enter('reviewing');
    this.#consult(
      async (hooks) => {
        // Guardrails come last, so that they see the very text that the model would.
        const formatted = await hooks.format(ending);
        return (guarded && (await hooks.guard(this.#toResult(formatted)))) || formatted;
      },
      (reviewed) => this.end(reviewed),
    );
  }

  /** Runs a round of hooks, and goes on with `next` unless the call has ended meanwhile. */
  #consult<Value>(round: (hooks: Hooks) => Promise<Value>, next: (value: Value) => void): void {
    const hooks = (this.#hooks = new Hooks(this.#batch.policy, this.#info()));
    round(hooks).then(
      (value) => {
        this.#hooks = undefined;
        if (this.phase !== 'done') next(value);
      },
      (cause: unknown) => {
        this.#hooks = undefined;
        const failure = { index: this.index, severity: severityOf(cause), cause };
        if (this.phase === 'done') return this.#batch.reportLate(this, { ...failure, source: 'cancelled_teardown' });
        const source = hooks.stage === 'output_guardrail' ? 'post_invoke' : 'direct';
        // Nothing of the real output may remain: no guardrail has passed it.
        this.end(hooks.formatting ? undescribed(hooks.formatting) : refused(hooks.stage));
        this.#batch.escalate({ ...failure, source });
      },
    );
  }

  #hearLate({ error, severity = 'error', signalled }: Outcome): void {
    if (!error) return;
    if (this.phase === 'draining' && !signalled) {
      // It had failed by itself, and the news was on its way.
      if (this.#escalates(severity)) this.fail(error, severity);
    } else if (error.code === 'tool_error') {
      const cause = toError(error, severity);
      this.#batch.reportLate(this, { index: this.index, source: 'cancelled_teardown', severity, cause });
    }
  }

  #escalates(severity: Severity): boolean {
    const { direct, options, policy } = this.#batch;
    return !direct && (severity === 'fatal' || !!(options.failFast ?? this.tool?.failFast ?? policy.failFast));
  }

  #failed(error: ToolError): Ending {
    return failed(error, !this.#task?.mayHaveRun ? 'not_run' : this.tool!.readOnly ? 'harmless' : 'effects');
  }

  #info(): CallInfo {
    return { ...this.identity, arguments: (this.#checked?.args ?? this.intake.value) as CallInfo['arguments'] };
  }

  #toResult(ending: Ending, note = ''): ToolResult {
    const { key: _key, ...names } = this.identity;
    const result: ToolResult = { ...names, ...ending };
    const limit = this.#batch.pool.maxOutputChars;
    result.content = cut(note + ending.content, limit);
    if (this.intake.fingerprint) result.fingerprint = this.intake.fingerprint;
    return result;
  }
}
