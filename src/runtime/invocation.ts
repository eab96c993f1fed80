import { withResolvers, type Resolvers } from '../shared/async.js';
import type { SetupContext } from '../shared/lane.js';
import type { Changes } from '../shared/memory.js';
import type { Failed, Job, JobNotice, Question, Returned, StopReason } from '../shared/protocol.js';
import type { ToolContext } from '../shared/tool.js';
import { Progress } from './progress.js';

/** What a job needs of the worker, or the page, that it runs in. */
export interface Environment {
  notify(notice: JobNotice): void;
  /** Gives the function that asks, without yielding, whether this job must stop. */
  probeFor(job: Job): () => StopReason | undefined;
}

/** Under this key a context holds its `Invocation`, for the ready-made tools. */
export const INVOCATION = Symbol.for('toolpool.invocation');

// A probe costs 2 to 4 ms in Chromium, so short calls never pay for one.
const FIRST_POLL_MS = 10;
const POLL_MS = 70;

/** One running job, as its tool sees it. */
export class Invocation {
  readonly job: Job;
  /** Set once it is told to stop. Until `graceEnd` it may still send `keepalive` requests. */
  stopped?: { reason: DOMException; graceEnd: number };
  readonly #environment: Environment;
  readonly #probe: () => StopReason | undefined;
  /** Made when first asked for, since most tools never do. */
  #controller?: AbortController;
  #progress?: Progress;
  #nextPoll: number;
  /** Those that the page has yet to answer, by number. */
  readonly #questions = new Map<number, Resolvers<Returned | Failed | undefined>>();
  #lastQuestion = 0;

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
      checkpoint: () => {
        // The cheapest clock there is. Reading it only every nth time would miss a cancel once a fast loop turns slow.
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
    this.throwIfStopped();
    // Without the page's flags, a checkpoint would go by the time alone.
    this.#nextPoll = Infinity;
    await this.#ask({ kind: 'commit', changes });
  }

  reply(number: number, answer: Returned | Failed): void {
    this.#questions.get(number)?.resolve(answer);
    this.#questions.delete(number);
  }

  stop(why: StopReason, graceMs = Infinity): void {
    const reason =
      this.stopped?.reason ??
      (why === 'timeout'
        ? new DOMException('The call timed out', 'TimeoutError')
        : new DOMException('The call was cancelled', 'AbortError'));
    this.stopped = { reason, graceEnd: performance.now() + graceMs };
    this.#nextPoll = 0;
    for (const question of this.#questions.values()) question.resolve(undefined);
    // The tool's abort listeners are the application's code, which must not run inside the pool's own cancel.
    queueMicrotask(() => this.#controller?.abort(reason));
  }

  /** Asks whether the job must stop, and throws if so. */
  poll(): void {
    if (!this.stopped) {
      this.#progress?.sendIfDue();
      const why = this.#probe();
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
    this.#progress?.flush();
    // What the tool left running must not take a later job's cancel for its own.
    if (!this.stopped) this.#nextPoll = Infinity;
  }

  async #ask(question: Question): Promise<Returned | Failed> {
    const number = ++this.#lastQuestion;
    const answered = withResolvers<Returned | Failed | undefined>();
    this.#questions.set(number, answered);
    this.#environment.notify({ toolpool: 'question', id: this.job.id, number, question });
    const answer = await answered.promise;
    this.throwIfStopped();
    return answer!;
  }

  #report(value: unknown): void {
    const { id } = this.job;
    this.#progress ??= new Progress((latest) => this.#environment.notify({ toolpool: 'progress', id, value: latest }));
    this.#progress.report(value);
  }
}
