import type { EndReason } from '../shared/events.js';
import type { Failed, Job, JobNotice, Outcome, Request, Returned, StopReason, ToolSpec } from '../shared/protocol.js';
import type { Clock } from './clock.js';
import { Setup, type SetupOptions } from './setup.js';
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
  /** The name of the lane that has taken it. */
  lane?: string;
  /** How many calls hold it. */
  holders = 0;
  /** How many of those wait for a nested call. */
  waiters = 0;
  /** The tool of the last call that held it. */
  lastTool?: ToolSpec;
  /** Why it ended, once it has. */
  endReason?: EndReason;
  protected readonly tasks = new Map<number, Task>();
  readonly #options: HostOptions;
  readonly #setups = new Map<string | undefined, Setup>();
  #lastJob = 0;

  constructor(options: HostOptions) {
    this.#options = options;
  }

  /** False if the host has ended, or comes from a deployment in which the tool is missing or has other rules. */
  abstract serves(tool: ToolSpec): boolean;
  abstract signal(task: Task, reason: StopReason, graceMs: number): void;
  abstract kill(task: Task): void;
  abstract reply(task: Task, question: number, answer: Returned | Failed): void;
  /** Drops its state, and whatever still runs here. */
  abstract end(reason: EndReason): void;
  /** For a failure that belongs to no call. */
  abstract reportStray(failed: Failed): void;
  protected abstract send(task: Task): void;

  get isWorker(): boolean {
    return this.id !== undefined;
  }

  get isIdle(): boolean {
    return this.holders === 0 && this.tasks.size === 0;
  }

  /** Ends the host, but lets a commit finish first: its call's result must say what became of it. */
  dispose(): void {
    const committing = [...this.tasks.values()].find((task) => task.phase === 'committing');
    if (committing) void committing.ended.then(() => this.end('disposed'));
    else this.end('disposed');
  }

  hold(tool: ToolSpec): void {
    this.lastTool = tool;
    this.holders++;
  }

  release(): void {
    this.holders--;
  }

  start(tool: ToolSpec, request: Request, client: Client): Task {
    const isShared = tool.concurrency > 1 && !tool.lane;
    const job: Job = { ...request, id: ++this.#lastJob, sentAt: Date.now(), isShared };
    const task = new Task(job, client, this, this.#options.clock);
    this.tasks.set(job.id, task);
    this.send(task);
    return task;
  }

  /** The tool's `setup` here, unless none has begun since the last one failed. */
  setupOf(tool: ToolSpec): Setup | undefined {
    const setup = this.#setups.get(tool.setupKey);
    return setup?.status === 'failed' ? undefined : setup;
  }

  setUp(tool: ToolSpec, options: SetupOptions): Setup {
    const request: Request = {
      kind: 'setup',
      name: tool.name,
      callId: '',
      input: { form: 'value', value: options.kept, transfer: [] },
      app: options.app,
      timeoutMs: this.#options.startTimeoutMs,
      maxOutputChars: Infinity,
    };
    const setup = new Setup(options, (client) => this.start(tool, request, client));
    this.#setups.set(tool.setupKey, setup);
    return setup;
  }

  stopSetups(): void {
    for (const { task } of this.#setups.values()) task.stop('cancelled');
  }

  /** Whether nothing runs here, except perhaps the `setup` that a call to this tool would wait for anyway. */
  isFreeFor(tool: ToolSpec): boolean {
    return this.tasks.size === (this.setupOf(tool)?.task.phase === 'running' ? 1 : 0);
  }

  protected onNotice(notice: JobNotice): void {
    const task = this.tasks.get(notice.id);
    if (notice.toolpool === 'repaired') task?.client.onRepair?.(notice.repaired);
    else if (notice.toolpool === 'question') task?.answer(notice.number, notice.question);
    else if (notice.toolpool === 'progress' && task?.phase === 'running') task.client.onProgress?.(notice.value);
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
