import { withResolvers, type Resolvers } from '../shared/async.js';
import { toCallError } from '../shared/errors.js';
import type { SetupContext } from '../shared/lane.js';
import type { Changes } from '../shared/memory.js';
import { check, checkOptions, DURATION, isText } from '../shared/options.js';
import { failure } from '../shared/protocol.js';
import type { Failed, Job, JobNotice, PackedArgs, Question, Returned, StopReason } from '../shared/protocol.js';
import { CANCELLED } from '../shared/wording.js';
import type { ToolContext } from '../shared/tool.js';
import { Progress } from './progress.js';

/** What a job needs of the worker, or the page, that it runs in. */
export interface Environment {
  notify(notice: JobNotice): void;
  /**
   * Gives the function that asks, without yielding, whether this job must stop. `hasAsked` is true once the job has
   * sent the page a `Question`, after which the page may have stopped its clock.
   */
  probeFor(job: Job): (hasAsked: boolean) => StopReason | undefined;
}

/** Under this key a context holds its `Invocation`, for the ready-made tools. */
export const INVOCATION = Symbol.for('toolpool.invocation');

// A probe costs 2 to 4 ms in Chromium, so short calls never pay for one.
const FIRST_POLL_MS = 10;
const POLL_MS = 70;

function valueOf(answer: Returned | Failed): unknown {
  if (answer.status === 'failed') throw toCallError(answer.error, answer.severity);
  return answer.value;
}

/** One running job, as its tool sees it. */
export class Invocation {
  readonly job: Job;
  /** Set once it is told to stop. Until `graceEnd` it may still send `keepalive` requests. */
  stopped?: { reason: DOMException; graceEnd: number };
  readonly #environment: Environment;
  readonly #probe: (hasAsked: boolean) => StopReason | undefined;
  /** Made when first asked for, since most tools never do. */
  #controller?: AbortController;
  #progress?: Progress;
  #nextPoll: number;
  /** Those that the page has yet to answer, by number. */
  readonly #questions = new Map<number, Resolvers<Returned | Failed>>();
  #lastQuestion = 0;
  #hasEnded = false;

  constructor(job: Job, environment: Environment) {
    this.job = job;
    this.#environment = environment;
    this.#probe = environment.probeFor(job);
    // From when it was sent: a job that waited behind a busy loop may have been cancelled long before it starts.
    this.#nextPoll = job.sentAt + FIRST_POLL_MS;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.stopped) this.#controller.abort(this.stopped.reason);
    return this.#controller.signal;
  }

  context(state: unknown): ToolContext & { [INVOCATION]: Invocation } {
    const getSignal = (): AbortSignal => this.signal;
    return {
      [INVOCATION]: this,
      callId: this.job.callId,
      app: this.job.app,
      state,
      get signal() {
        return getSignal();
      },
      progress: (value) => this.#report(value),
      call: (name, args = {}, options = {}) =>
        this.call(name, { form: 'clone', value: args }, options) as Promise<never>,
      checkpoint: () => {
        // `Date.now()` is the cheapest clock. Reading it only every nth time would miss a cancel once a fast loop slows.
        if (Date.now() >= this.#nextPoll) this.poll();
      },
    };
  }

  setupContext(): SetupContext & { [INVOCATION]: Invocation } {
    const { app, signal, progress } = this.context(undefined);
    return { [INVOCATION]: this, app, signal, progress };
  }

  /** Throws if the call was stopped. Otherwise nothing stops it from here on, so its effects and result will agree. */
  async commit(changes: Changes): Promise<void> {
    await this.#ask({ kind: 'commit', changes });
  }

  /** Runs `work` with the call's timeout standing still, so `work` needs a bound of its own. A cancel still counts. */
  async offClock<Value>(work: () => Promise<Value>): Promise<Value> {
    await this.#ask({ kind: 'pause' });
    try {
      return await work();
    } finally {
      await this.#ask({ kind: 'resume' });
    }
  }

  call(name: string, args: PackedArgs, options: { timeoutMs?: number } = {}): Promise<unknown> {
    const value = this.#call(name, args, options);
    // A child that its parent no longer waits for is cancelled with it, which is nobody's error.
    value.catch(() => {});
    return value;
  }

  /** Gives `undefined` if no tool offers the service. If the service commits, this job is committed in the same step. */
  async useService(name: string, request: unknown): Promise<unknown> {
    return valueOf(await this.#ask({ kind: 'service', name, request }));
  }

  /** For a killable tool. Its lane sets up again, once the call that is running has its outcome. */
  reportStateLost(): void {
    this.#environment.notify({ toolpool: 'state_lost', id: this.job.id });
  }

  reply(number: number, answer: Returned | Failed): void {
    this.#questions.get(number)?.resolve(answer);
  }

  stop(why: StopReason, graceMs = Infinity): void {
    const reason =
      this.stopped?.reason ??
      (why === 'timeout'
        ? new DOMException('The call timed out', 'TimeoutError')
        : new DOMException('The call was cancelled', 'AbortError'));
    this.stopped = { reason, graceEnd: performance.now() + graceMs };
    this.#nextPoll = 0;
    for (const question of this.#questions.values()) question.resolve(failure(CANCELLED));
    // The tool's abort listeners are the application's code, which must not run inside the pool's own cancel.
    queueMicrotask(() => this.#controller?.abort(reason));
  }

  /** Asks whether the job must stop, and throws if so. */
  poll(): void {
    if (!this.stopped) {
      this.#progress?.sendIfDue();
      const why = this.#probe(this.#lastQuestion > 0);
      if (why) this.stop(why);
    }
    this.throwIfStopped();
    this.#nextPoll = Date.now() + POLL_MS;
  }

  throwIfStopped(): void {
    if (!this.stopped) return;
    this.#controller?.abort(this.stopped.reason);
    throw this.stopped.reason;
  }

  end(): void {
    this.#hasEnded = true;
    this.#progress?.flush();
    // What the tool left running must not take a later job's cancel for its own.
    if (!this.stopped) this.#nextPoll = Infinity;
  }

  async #call(name: string, args: PackedArgs, options: { timeoutMs?: number }): Promise<unknown> {
    check("the tool's name", name, ['a string', isText]);
    checkOptions(options, { timeoutMs: DURATION });
    return valueOf(await this.#ask({ kind: 'call', name, args, timeoutMs: options.timeoutMs }));
  }

  async #ask(question: Question): Promise<Returned | Failed> {
    this.throwIfStopped();
    const number = ++this.#lastQuestion;
    const answered = withResolvers<Returned | Failed>();
    if (this.#hasEnded) return failure(CANCELLED);
    this.#questions.set(number, answered);
    try {
      this.#environment.notify({ toolpool: 'question', id: this.job.id, number, question });
      const answer = await answered.promise;
      this.throwIfStopped();
      return answer;
    } finally {
      this.#questions.delete(number);
    }
  }

  #report(value: unknown): void {
    const { id } = this.job;
    this.#progress ??= new Progress((latest) => this.#environment.notify({ toolpool: 'progress', id, value: latest }));
    this.#progress.report(value);
  }
}
