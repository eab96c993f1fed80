import { describeThrown, type Thrown, type ToolError } from '../shared/errors.js';
import type { EndReason, WorkerEvent, WorkerNews } from '../shared/events.js';
import type { Failed, Notice, Outcome, Returned, StopReason, ToolSpec } from '../shared/protocol.js';
import { Connection, flagStop } from './connection.js';
import { Host, type HostOptions } from './host.js';
import { FAILED_TO_LOAD, Launch } from './launch.js';
import type { Task } from './task.js';

export type WorkerPhase = 'starting' | 'idle' | 'busy' | 'stopping';

export interface WorkerOptions extends HostOptions {
  make(): Worker;
  emit(event: WorkerEvent): void;
  onReady(tools: Map<string, ToolSpec>): void;
  onEnded(worker: PoolWorker, reason: EndReason, error?: Thrown): void;
}

type State =
  | { phase: 'new' | 'ended' }
  | { phase: 'starting'; worker: Worker; disarm(): void }
  | { phase: 'serving'; worker: Worker; connection: Connection; tools: Map<string, ToolSpec> };

const CRASHED: ToolError = {
  code: 'worker_crashed',
  message: 'The worker that ran the call crashed or closed itself.',
};
const LOST: ToolError = { code: 'worker_lost', message: 'The call shared a worker with one that had to be killed.' };

/** What a call was admitted and placed by. Other fields may differ between workers, as a dated description does. */
const RULES = ['needsApproval', 'appOnly', 'readOnly', 'lane', 'concurrency', 'setupKey'] as const;

/** Whether a call that was admitted for one version of a tool may run on the other. */
export const hasSameRules = (tool: ToolSpec, other: ToolSpec | undefined): boolean =>
  tool === other || RULES.every((rule) => tool[rule] === other?.[rule]);

/** One worker's life: starting → idle ⇄ busy ⇄ stopping → ended. The middle three follow from its calls and jobs. */
export class PoolWorker extends Host {
  readonly id: number;
  /** When it last became idle or stopping. */
  since = 0;
  readonly #options: WorkerOptions;
  /** The ids of jobs that were told to stop, and have not yet. */
  readonly #stopping = new Set<number>();
  #state: State = { phase: 'new' };

  constructor(id: number, options: WorkerOptions) {
    super(options);
    this.id = id;
    this.#options = options;
  }

  get phase(): WorkerPhase | 'ended' {
    const { phase } = this.#state;
    if (phase !== 'serving') return phase === 'ended' ? 'ended' : 'starting';
    if (this.#stopping.size > 0) return 'stopping';
    return this.isIdle ? 'idle' : 'busy';
  }

  serves(tool: ToolSpec): boolean {
    return this.#state.phase === 'serving' && hasSameRules(tool, this.#state.tools.get(tool.name));
  }

  override release(): void {
    super.release();
    if (this.phase === 'idle') this.since = this.#options.clock.now();
  }

  launch(): void {
    const { make, clock, startTimeoutMs } = this.#options;
    const fail = (message: string): void => this.end('start_failed', { message });
    this.#emit({ type: 'worker_starting' });
    try {
      const launch = new Launch(make);
      const { worker } = launch;
      let ifLate = `It did not call serveTools within ${startTimeoutMs} ms`;
      worker.addEventListener('message', ({ data }) => this.#onMessage(data));
      worker.addEventListener('messageerror', () => this.end('crashed'));
      worker.addEventListener('error', (event) => {
        event.preventDefault();
        if (this.phase !== 'starting')
          return this.#onMessage({ toolpool: 'stray', error: describeThrown(event.message) });
        if (event.message)
          return fail(event.filename ? `${event.message} (${event.filename}:${event.lineno})` : event.message);
        // A script that fails to load gives an event with no message.
        ifLate = FAILED_TO_LOAD;
        void launch.explain().then(fail);
      });
      const disarmClock = clock.after(startTimeoutMs, () => fail(ifLate));
      const disarm = (): void => {
        disarmClock();
        launch.close();
      };
      this.#state = { phase: 'starting', worker, disarm };
    } catch (thrown) {
      this.end('start_failed', describeThrown(thrown));
    }
  }

  reply({ job }: Task, number: number, answer: Returned | Failed): void {
    void this.#connection?.reply(job.id, number, answer);
  }

  reportStray({ error }: { error: Thrown }): void {
    this.#emit({ type: 'worker_error', error });
  }

  signal({ job, client }: Task, reason: StopReason, graceMs: number): void {
    if (this.#stopping.size === 0) this.since = this.#options.clock.now();
    this.#stopping.add(job.id);
    this.#connection?.stop(job.id, reason, graceMs);
    this.#emit({ type: 'worker_signalled', key: client.key });
  }

  kill(): void {
    this.end('killed');
  }

  end(reason: EndReason, error?: Thrown): void {
    const state = this.#state;
    if (state.phase === 'ended') return;
    this.#state = { phase: 'ended' };
    this.endReason = reason;
    if (state.phase === 'starting') state.disarm();
    if (state.phase === 'serving') state.connection.close();
    if ('worker' in state) state.worker.terminate();
    this.#emit({ type: 'worker_ended', reason, ...(error && { error }) });

    // A Comlink call to a terminated worker never settles, so each task is settled here.
    for (const task of this.tasks.values()) task.lose(this.#loss);
    this.tasks.clear();
    this.#stopping.clear();
    this.#options.onEnded(this, reason, error);
  }

  protected send(task: Task): void {
    if (this.#connection) return this.#connection.send(task.job);
    // The worker ended just after the call was given it.
    this.tasks.delete(task.job.id);
    task.lose(this.#loss);
  }

  protected override finish(id: number, outcome: Outcome): void {
    if (this.#stopping.delete(id) && this.#stopping.size === 0) {
      this.#connection?.renewFlags();
      this.#emit({ type: 'worker_recovered' });
    }
    super.finish(id, outcome);
  }

  get #loss(): ToolError {
    return this.endReason === 'crashed' ? CRASHED : LOST;
  }

  #emit(news: WorkerNews): void {
    this.#options.emit({ ...news, worker: this.id, ...(this.lane && { lane: this.lane }) });
  }

  get #connection(): Connection | undefined {
    return this.#state.phase === 'serving' ? this.#state.connection : undefined;
  }

  #onMessage(notice: Notice | undefined): void {
    // Comlink's replies come this way too, and whatever a tool posts.
    if (!notice?.toolpool || this.#state.phase === 'ended') return;
    switch (notice.toolpool) {
      case 'ready':
        return this.#serve(new Map(notice.tools.map((tool) => [tool.name, tool])));
      case 'must_stop': {
        const reason = this.tasks.get(notice.id)?.mustStop;
        if (reason) flagStop(notice.flags, reason);
        return URL.revokeObjectURL(notice.answered);
      }
      case 'stray':
        return this.reportStray(notice);
      case 'closing':
        return this.end('crashed');
      default:
        return this.onNotice(notice);
    }
  }

  #serve(tools: Map<string, ToolSpec>): void {
    if (this.#state.phase !== 'starting') return;
    const { worker, disarm } = this.#state;
    disarm();
    const connection = new Connection(worker, (id, outcome) => this.finish(id, outcome));
    this.#state = { phase: 'serving', worker, connection, tools };
    this.since = this.#options.clock.now();
    this.#emit({ type: 'worker_ready' });
    this.#options.onReady(tools);
  }
}
