import type { Scheduler } from '../pool/scheduler.js';
import { coalesced, deadline } from '../pool/timing.js';
import { describeThrown } from '../shared/errors.js';
import type { Approvals } from './approvals.js';
import { arbitrate, type Failure } from './arbitration.js';
import { BatchError } from '../shared/batch-error.js';
import { Call, type CallPhase } from './call.js';
import type { Events } from './events.js';
import { claimId } from '../shared/ids.js';
import type { Intake } from './intake.js';
import type { LaneOrder } from './lane-order.js';
import { unknownTool, withoutPending } from './results.js';
import type { Policy, RunOptions, ToolResult } from '../shared/call.js';

const MAX_WAITING = 10_000;
const POST_INVOKE_MS = 100;

/** What the batches of one pool share. */
export interface Shared {
  timeoutMs: number;
  cancelGraceMs: number;
  maxOutputChars: number;
  app: unknown;
  scheduler: Scheduler;
  events: Events;
  approvals: Approvals;
  laneOrder: LaneOrder;
  batches: Set<Batch>;
  /** Calls without a result, by key. */
  calls: Map<number, Call>;
  counts: Record<CallPhase, number>;
  lastKey: number;
  lastBatch: number;
}

type Escalation = Failure & { cause: unknown };

/** open → settled, or on an escalation open → draining → sparing → settled. An abort ends any of them. */
type BatchPhase = 'open' | 'draining' | 'sparing' | 'settled' | 'aborted';

/** The calls of one `run`: releases them in order, and settles once for all of them. */
export class Batch {
  readonly id: number;
  readonly pool: Shared;
  readonly options: RunOptions;
  readonly policy: Policy;
  /** The application's own call: no policy, and no text. */
  readonly direct: boolean;
  readonly calls: Call[] = [];
  readonly settled: Promise<ToolResult[]>;
  /** Deferred, so that no call's transition runs inside another's. */
  readonly wake = coalesced(() => this.#step());
  /** Stops the reading of a stream. */
  onClose?: () => void;
  readonly #ids = new Set<string>();
  readonly #originals = new Map<string, Call>();
  readonly #repeats = new Set<Call>();
  readonly #deferredLanes = new Set<string | undefined>();
  readonly #failures: Escalation[] = [];
  readonly #onAbort = (): void => this.stop('AbortError', this.options.signal!.reason);
  #phase: BatchPhase = 'open';
  #complete = false;
  #released = 0;
  #unfinished = 0;
  #loading = false;
  #disarm?: () => void;
  #resolve!: (results: ToolResult[]) => void;
  #reject!: (error: unknown) => void;

  constructor(pool: Shared, options: RunOptions, policy: Policy, direct = false) {
    this.id = ++pool.lastBatch;
    this.pool = pool;
    this.options = options;
    this.policy = policy;
    this.direct = direct;
    this.settled = new Promise((resolve, reject) => ([this.#resolve, this.#reject] = [resolve, reject]));
    pool.batches.add(this);
    options.signal?.addEventListener('abort', this.#onAbort);
  }

  get isOpen(): boolean {
    return this.#phase === 'open';
  }

  add(intake: Intake): void {
    const { pool, calls } = this;
    const { name, providerCallId, fingerprint } = intake;
    const saved = this.options.previous?.[calls.length];
    const callId = claimId(saved?.callId ?? providerCallId, this.#ids);
    const identity = { key: ++pool.lastKey, callId, ...(providerCallId && { providerCallId }), name };
    const call = new Call(this, calls.length, identity, intake);
    calls.push(call);

    const sameness = providerCallId && !intake.problem ? fingerprint + providerCallId : undefined;
    const original = this.#originals.get(sameness!);
    if (sameness && !original) this.#originals.set(sameness, call);
    if (saved && saved.status !== 'pending') return void Object.assign(call, { phase: 'done', result: saved });

    const { counts } = pool;
    if (counts.held + counts.deciding + counts.queued >= MAX_WAITING) {
      intake.problem = { code: 'limit_exceeded', message: `Over ${MAX_WAITING} calls are waiting. Call again later.` };
    }
    counts.held++;
    this.#unfinished++;
    pool.calls.set(identity.key, call);
    call.emit({ type: 'queued', arguments: intake.value });
    if (!original) return;
    this.#repeats.add(call);
    if (original.result) call.copy(original);
    else original.twins.push(call);
  }

  /** Goes on with the calls added since position `from`. `complete` says that no more will come. */
  begin(from: number, complete: boolean): void {
    this.#complete = complete;
    // At once, so that a tracer sees `queued` in the caller's context.
    this.pool.events.flush();
    if (this.options.signal?.aborted) return this.#onAbort();
    for (const call of this.calls.slice(from)) {
      const { problem, name } = call.intake;
      // Other problems wait for their turn, by which time the tool and its `failFast` are known.
      if (call.phase !== 'held' || problem?.code !== 'limit_exceeded') continue;
      call.tool = this.pool.scheduler.find(name);
      call.fail(problem);
    }
    this.#step();
  }

  moved(call: Call, from: CallPhase): void {
    const { pool } = this;
    const lane = call.tool?.lane;
    pool.counts[from]--;
    if (lane && call.phase !== 'deciding') pool.laneOrder.leave(lane, call);
    if (call.phase !== 'done') pool.counts[call.phase]++;
    if (call.phase === 'done') {
      pool.calls.delete(call.identity.key);
      this.#unfinished--;
      if (call.result!.status === 'pending') this.#deferredLanes.add(lane);
    }
    if (call.phase === 'done' || from === 'draining') this.wake();
  }

  isBehindDeferred({ tool }: Call): boolean {
    return this.options.sequential ? this.#deferredLanes.size > 0 : !!tool!.lane && this.#deferredLanes.has(tool!.lane);
  }

  escalate(failure: Escalation): void {
    this.#failures.push(failure);
    if (!this.isOpen) return;
    this.#phase = 'draining';
    this.onClose?.();
    for (const call of this.calls) if (!this.#repeats.has(call)) call.drain();
    this.wake();
  }

  /** Something was thrown for a call that had been told to stop. */
  reportLate(call: Call, failure: Escalation): void {
    const { severity, cause } = failure;
    const phase = this.#phase;
    if (severity === 'aborted' || (phase === 'aborted' && severity !== 'fatal')) return;
    const competes = phase === 'draining' || phase === 'sparing' || (phase === 'open' && severity === 'fatal');
    if (competes && !this.direct) this.escalate(failure);
    else call.emit({ type: 'background_error', severity, error: describeThrown(cause, this.pool.maxOutputChars) });
  }

  /** Rejects at once, and cancels every call that has no result. */
  stop(name: 'AbortError' | 'BatchError', cause: unknown, failure?: Failure): void {
    if (!this.#close(name === 'AbortError' ? 'aborted' : 'settled')) return;
    for (const call of this.calls) call.cancel();
    // A resumed stream adds its calls only once it has ended.
    const known = this.calls.length ? this.calls.map((call) => call.result!) : (this.options.previous ?? []);
    const results = known.map(withoutPending);
    this.#reject(new BatchError(name, results, cause, failure));
  }

  /** Rejects for a mistake of the programmer's, before any call was added. */
  refuse(error: unknown): void {
    if (this.#close('settled')) this.#reject(error);
  }

  #close(phase: 'settled' | 'aborted'): boolean {
    if (!this.pool.batches.delete(this)) return false;
    if (this.isOpen) this.onClose?.();
    this.#phase = phase;
    this.#disarm?.();
    this.options.signal?.removeEventListener('abort', this.#onAbort);
    return true;
  }

  #step(): void {
    while (this.isOpen && this.#released < this.calls.length && this.#release()) this.#released++;
    if (this.isOpen && this.#complete && !this.#unfinished) {
      this.#close('settled');
      this.#resolve(this.calls.map((call) => call.result!));
    }
    // Each draining call is killed by its own timer, so this window needs none.
    if (this.#phase === 'draining' && !this.calls.some((call) => call.phase === 'draining')) {
      this.#phase = 'sparing';
      this.#disarm = deadline(POST_INVOKE_MS, () => this.#reportWinner());
    }
    if (this.#phase === 'sparing' && !this.#unfinished) this.#reportWinner();
  }

  #reportWinner(): void {
    const { cause, ...failure } = arbitrate(this.#failures);
    this.stop('BatchError', cause, failure);
  }

  /** Lets the next call go, unless it must wait, and all behind it too. */
  #release(): boolean {
    const { scheduler, laneOrder } = this.pool;
    const call = this.calls[this.#released]!;
    const { name, problem } = call.intake;
    const tool = scheduler.find(name);
    if (this.options.sequential && this.calls[this.#released - 1]?.isOver === false) return false;
    if (call.phase !== 'held' || this.#repeats.has(call)) return true;
    if (!tool && !scheduler.served) return this.#loadTools();
    if (!this.#complete && !tool?.readOnly) return false;

    call.tool = tool;
    const isKnown = tool && (this.direct || !tool.appOnly);
    if (problem && (isKnown || problem.code === 'incomplete_call')) call.fail(problem);
    else if (!isKnown) call.fail(unknownTool(name, scheduler.list()));
    else if (tool.lane && !this.direct) laneOrder.join(tool.lane, call);
    else call.proceed();
    return true;
  }

  #loadTools(): false {
    if (this.#loading) return false;
    this.#loading = true;
    const { scheduler } = this.pool;
    const failWorkerCalls = ({ message }: Error): void => {
      for (const call of this.calls) {
        if (call.phase === 'held' && !scheduler.find(call.intake.name))
          call.fail({ code: 'worker_start_failed', message });
      }
    };
    void scheduler
      .load()
      .catch(failWorkerCalls)
      .then(() => {
        this.#loading = false;
        this.#step();
      });
    return false;
  }
}
