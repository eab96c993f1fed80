import { applyChanges } from '../shared/memory.js';
import type { Job, JobNotice, Outcome, Request, StopReason, ToolSpec } from '../shared/protocol.js';
import type { Clock } from './clock.js';
import { Task, type Client, type Controls } from './task.js';

export interface HostOptions {
  clock: Clock;
  startTimeoutMs: number;
  /**
   * Hears that the host may have room for another call. Not called for a host that a call still holds: that call first
   * decides whether its failure ends the batch, and then makes room by leaving.
   */
  onChange(): void;
}

/** A place where tools run: a worker, or the page. It knows the jobs under way there, and which tools are set up. */
export abstract class Host implements Controls {
  /** Absent on the page. */
  abstract readonly id?: number;
  /** On a lane: what its tools have asked the page to keep across kills. */
  memory?: Map<string, unknown>;
  protected readonly tasks = new Map<number, Task>();
  readonly #options: HostOptions;
  readonly #setups = new Map<string, Task>();
  #lastJob = 0;

  constructor(options: HostOptions) {
    this.#options = options;
  }

  abstract signal(task: Task, reason: StopReason, graceMs: number): void;
  abstract kill(task: Task): void;
  protected abstract send(task: Task): void;

  start(tool: ToolSpec, request: Request, client: Client): Task {
    const isShared = tool.concurrency > 1 && !tool.lane;
    const job: Job = { ...request, id: ++this.#lastJob, sentAt: Date.now(), isShared };
    const task = new Task(job, client, this, this.#options.clock);
    this.tasks.set(job.id, task);
    this.send(task);
    return task;
  }

  /** The job that sets the tool up here. All its calls wait for the same one, and no call's cancel stops it. */
  setUp(tool: ToolSpec, first: Request, { key, graceMs }: Client): Task {
    const earlier = this.#setups.get(tool.name);
    if (earlier) return earlier;
    const { startTimeoutMs: timeoutMs } = this.#options;
    const request: Request = {
      ...first,
      kind: 'setup',
      input: { form: 'value', value: undefined, transfer: [] },
      timeoutMs,
    };
    const task = this.start(tool, request, { key, graceMs });
    this.#setups.set(tool.name, task);
    void task.outcome.then(({ status }) => status === 'failed' && this.#setups.delete(tool.name));
    return task;
  }

  /** Whether the tool's `setup` has run here, or is running. */
  hasSetUp(tool: ToolSpec): boolean {
    return this.#setups.has(tool.name);
  }

  /** Whether nothing runs here, except perhaps the `setup` that a call to this tool would wait for anyway. */
  isFreeFor(tool: ToolSpec): boolean {
    return this.tasks.size === (this.#setups.get(tool.name)?.phase === 'running' ? 1 : 0);
  }

  protected onNotice(notice: JobNotice): void {
    const task = this.tasks.get(notice.id);
    if (notice.toolpool === 'keep' && this.memory) applyChanges(this.memory, notice.changes);
    if (notice.toolpool === 'repaired') task?.client.onRepair?.(notice.repaired);
    if (notice.toolpool === 'progress' && task?.phase === 'running') task.client.onProgress?.(notice.value);
  }

  protected finish(id: number, outcome: Outcome): void {
    const task = this.tasks.get(id);
    if (!task) return;
    this.tasks.delete(id);
    const wasUnattended = task.phase === 'stopping' || task.job.kind === 'setup';
    task.finish(outcome);
    if (wasUnattended) this.#options.onChange();
  }
}
