import { wrap, type Remote } from 'comlink';
import { describeThrown, type Thrown } from '../shared/errors.js';
import { applyChanges } from '../shared/memory.js';
import type { Notice, Outcome, StopReason, ToolSpec, WorkerApi } from '../shared/protocol.js';
import type { Place, Task } from './task.js';
import { deadline } from './timing.js';

export type EndReason = 'killed' | 'crashed' | 'start_failed' | 'retired' | 'disposed';

export type WorkerEvent = { worker: number } & (
  | { type: 'worker_starting' | 'worker_ready' }
  /** `worker_signalled`: a call there was told to stop. `worker_recovered`: every such call has, so there is no kill. */
  | { type: 'worker_signalled'; key: number }
  | { type: 'worker_recovered' }
  /** An uncaught error or rejection that belongs to no call. */
  | { type: 'worker_error'; error: Thrown }
  | { type: 'worker_ended'; reason: EndReason; error?: Thrown }
);

export type WorkerPhase = 'starting' | 'idle' | 'busy' | 'stopping';

export interface WorkerOwner {
  make(): Worker;
  startTimeoutMs: number;
  emit(event: WorkerEvent): void;
  onReady(tools: ToolSpec[]): void;
  onEnded(worker: PoolWorker, reason: EndReason, error?: Thrown): void;
}

type Api = Pick<Remote<WorkerApi>, keyof WorkerApi>;

type WorkerState =
  | { phase: 'starting'; worker?: Worker; disarm?: () => void }
  | { phase: 'serving'; worker: Worker; api: Api }
  | { phase: 'ended' };

/** One worker's life: starting → idle ⇄ busy ⇄ stopping → ended. The middle three follow from its tasks. */
export class PoolWorker implements Place {
  readonly id: number;
  readonly tasks = new Map<number, Task>();
  /** The tool whose calls may join those running here. */
  sharedBy?: ToolSpec;
  /** When it last became idle or stopping. */
  since = performance.now();
  used = false;
  readonly #owner: WorkerOwner;
  readonly #stopping = new Set<Task>();
  #memory?: Map<string, unknown>;
  #state: WorkerState = { phase: 'starting' };

  constructor(id: number, owner: WorkerOwner) {
    this.id = id;
    this.#owner = owner;
  }

  get phase(): WorkerPhase | 'ended' {
    if (this.#state.phase !== 'serving') return this.#state.phase;
    return this.#stopping.size ? 'stopping' : this.tasks.size ? 'busy' : 'idle';
  }

  start(): void {
    const owner = this.#owner;
    const fail = (message: string): void => this.end('start_failed', { message });
    owner.emit({ type: 'worker_starting', worker: this.id });
    try {
      const worker = owner.make();
      worker.addEventListener('message', ({ data }) => this.#hear(data));
      worker.addEventListener('messageerror', () => this.end('crashed'));
      worker.addEventListener('error', (event) => {
        event.preventDefault();
        // A script that fails to load gives an event with no message.
        if (this.phase === 'starting') fail(event.message || 'Its script failed to load. Check its URL and the CSP');
        else this.#hear({ toolpool: 'stray', error: describeThrown(event.message) });
      });
      const expire = (): void => fail(`It did not call serveTools within ${owner.startTimeoutMs} ms`);
      this.#state = { phase: 'starting', worker, disarm: deadline(owner.startTimeoutMs, expire) };
    } catch (thrown) {
      this.end('start_failed', describeThrown(thrown));
    }
  }

  /** Makes this a lane's worker, and the page's copy of the lane's memory follow it. */
  remember(memory: Map<string, unknown>): void {
    this.#memory = memory;
    if (this.#state.phase === 'serving') void this.#state.api.remember(memory);
  }

  add(task: Task): void {
    const { job, tool } = task.request;
    this.used = true;
    this.sharedBy = tool;
    this.tasks.set(job.key, task);
  }

  /** Sends tasks that were just added. */
  send(tasks: Task[]): void {
    if (this.#state.phase !== 'serving') return;
    const { run, runAll, call } = this.#state.api;
    // Comlink rejects only for what cannot be cloned, going or coming.
    const refuse = (group: Task[]) => (thrown: unknown) => {
      const error = { code: 'tool_error', ...describeThrown(thrown) } as const;
      for (const task of group) this.#finish({ key: task.request.job.key, error }, task);
    };
    const together: Task[] = [];
    for (const task of tasks) {
      const { job, args } = task.request;
      if (job.wants === 'value') {
        call(job, args).then((value) => this.#finish({ key: job.key, value }), refuse([task]));
      } else if (tasks.length === 1) {
        run(job).then((outcome) => this.#finish(outcome), refuse([task]));
      } else {
        together.push(task);
      }
    }
    if (together.length) runAll(together.map(({ request }) => request.job)).catch(refuse(together));
  }

  signal(task: Task, reason: StopReason, graceMs: number): void {
    if (this.#state.phase !== 'serving') return;
    const { key } = task.request.job;
    if (!this.#stopping.size) this.since = performance.now();
    this.#stopping.add(task);
    void this.#state.api.cancel(key, reason, graceMs);
    this.#owner.emit({ type: 'worker_signalled', worker: this.id, key });
  }

  kill(): void {
    this.end('killed');
  }

  end(reason: EndReason, error?: Thrown): void {
    const state = this.#state;
    if (state.phase === 'ended') return;
    // Dropping the proxies lets Comlink let go of the worker.
    this.#state = { phase: 'ended' };
    if (state.phase === 'starting') state.disarm?.();
    state.worker?.terminate();
    this.#owner.emit({ type: 'worker_ended', worker: this.id, reason, ...(error && { error }) });
    // A Comlink call to a terminated worker never settles, so each task is settled here.
    for (const task of this.tasks.values()) {
      if (reason === 'crashed') task.fail('worker_crashed', 'The worker that ran the call crashed or closed itself.');
      else task.fail('worker_lost', 'The call shared a worker with one that had to be killed.');
    }
    this.tasks.clear();
    this.#stopping.clear();
    this.#owner.onEnded(this, reason, error);
  }

  #finish(outcome: Outcome, task = this.tasks.get(outcome.key)): void {
    if (!task || !this.tasks.delete(outcome.key)) return;
    if (!this.tasks.size) this.since = performance.now();
    if (this.#stopping.delete(task) && !this.#stopping.size) {
      this.#owner.emit({ type: 'worker_recovered', worker: this.id });
    }
    task.finish(outcome);
  }

  #hear(notice: Notice | undefined): void {
    const state = this.#state;
    // Comlink's replies come this way too, and whatever a tool posts.
    if (!notice?.toolpool || state.phase === 'ended') return;
    switch (notice.toolpool) {
      case 'ready': {
        if (state.phase !== 'starting') return;
        state.disarm!();
        // Taken once: Comlink builds a new proxy at every property access.
        const { run, runAll, call, cancel, remember } = wrap<WorkerApi>(state.worker!);
        this.#state = { phase: 'serving', worker: state.worker!, api: { run, runAll, call, cancel, remember } };
        this.since = performance.now();
        this.#owner.emit({ type: 'worker_ready', worker: this.id });
        return this.#owner.onReady(notice.tools);
      }
      case 'ended':
        return notice.outcomes.forEach((outcome) => this.#finish(outcome));
      case 'keep':
        return this.#memory && applyChanges(this.#memory, notice.changes);
      case 'stray':
        return this.#owner.emit({ type: 'worker_error', worker: this.id, error: notice.error });
      case 'closing':
        return this.end('crashed');
      default:
        return this.tasks.get(notice.key)?.hear(notice);
    }
  }
}
