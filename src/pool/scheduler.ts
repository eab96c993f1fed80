import type { ToolSpec } from '../shared/protocol.js';
import type { Tools } from '../shared/tool.js';
import { Fleet, type FleetOptions } from './fleet.js';
import { Page } from './page.js';
import { Task, type TaskRequest } from './task.js';
import { coalesced, Deadlines } from './timing.js';
import type { PoolWorker } from './worker.js';

interface Lane {
  /** The first one is running, or is next. */
  tasks: Set<Task>;
  worker?: PoolWorker;
  /** What its tools have asked the page to keep across kills. */
  memory: Map<string, unknown>;
  /** It lost a worker and its state, and no answer has said so yet. */
  reset?: boolean;
}

interface Loading {
  promise: Promise<void>;
  resolve(): void;
  reject(error: unknown): void;
}

/** Hands tasks to workers and to the page, first come, first served. */
export class Scheduler {
  readonly fleet: Fleet;
  readonly page: Page;
  /** The workers' tools, once one has reported them. */
  served?: Map<string, ToolSpec>;
  readonly #options: FleetOptions;
  readonly #queue = new Set<Task>();
  readonly #lanes = new Map<string, Lane>();
  readonly #deadlines = new Deadlines();
  #loading?: Loading;
  #disposed = false;
  // Deferred, so that a batch can cancel all its calls before a freed worker takes one of them.
  readonly #wake = coalesced(() => this.#dispatch());

  constructor(options: FleetOptions, pageTools: Tools) {
    this.#options = options;
    this.page = new Page(pageTools);
    this.fleet = new Fleet(options, {
      onChange: this.#wake,
      onTools: (tools) => {
        this.served ??= new Map(tools.map((tool) => [tool.name, tool]));
        this.#loading?.resolve();
        this.#loading = undefined;
      },
      onUnavailable: (error) => this.#failWaiting(error),
    });
  }

  find(name: string): ToolSpec | undefined {
    return this.page.tools.get(name) ?? this.served?.get(name);
  }

  /** The tools that a model may call. */
  list(): ToolSpec[] {
    return [...(this.served?.values() ?? []), ...this.page.tools.values()].filter((tool) => !tool.appOnly);
  }

  /** Starts a worker if need be, and resolves once `served` is known. */
  load(): Promise<void> {
    if (this.served) return Promise.resolve();
    if (!this.#loading) {
      const loading = (this.#loading = {} as Loading);
      loading.promise = new Promise((resolve, reject) => Object.assign(loading, { resolve, reject }));
      this.#wake();
    }
    return this.#loading.promise;
  }

  submit(request: TaskRequest): Task {
    // A check goes in the lane too: a schema or `needsApproval` may read the lane's state.
    const lane = request.tool.lane ? this.#lane(request.tool.lane) : undefined;
    const line = lane?.tasks ?? this.#queue;
    const task: Task = new Task(request, this.#deadlines, () => {
      if (task.phase === 'ended') line.delete(task);
      // A stopped call's result may never reach the model.
      else if (task.afterReset) lane!.reset = true;
      this.#wake();
    });
    if (line === this.#queue && this.page.tools.has(request.tool.name)) this.#runOnPage(task);
    else line.add(task);
    this.#wake();
    return task;
  }

  dispose(reason: unknown): void {
    this.#disposed = true;
    this.fleet.dispose();
    this.#deadlines.dispose?.();
    this.#lanes.clear();
    this.#loading?.reject(reason);
  }

  #lane(name: string): Lane {
    if (!this.#lanes.has(name)) this.#lanes.set(name, { tasks: new Set(), memory: new Map() });
    return this.#lanes.get(name)!;
  }

  #runOnPage(task: Task): void {
    task.assign(this.page, this.#options.startTimeoutMs);
    void this.page.run(task);
  }

  #dispatch(): void {
    if (this.#disposed) return;
    const starts = new Map<PoolWorker, Task[]>();
    const give = (worker: PoolWorker, task: Task): void => {
      worker.add(task);
      if (!starts.get(worker)?.push(task)) starts.set(worker, [task]);
    };
    const wanted = this.#fillLanes(give) + this.#fillGeneral(give);
    for (const [worker, tasks] of starts) {
      worker.send(tasks);
      for (const task of tasks) task.assign(worker, this.#options.startTimeoutMs);
    }
    this.fleet.adjust(this.#loading ? 1 : wanted);
  }

  /** Returns how many lanes still need a worker. */
  #fillLanes(give: (worker: PoolWorker, task: Task) => void): number {
    let wanted = 0;
    for (const lane of this.#lanes.values()) {
      if (lane.worker?.phase === 'ended') Object.assign(lane, { worker: undefined, reset: !lane.memory.size });
      const [task] = lane.tasks;
      if (task?.phase !== 'queued' || task.request.signal?.aborted) continue;
      if (this.page.tools.has(task.request.tool.name)) {
        this.#runOnPage(task);
      } else if ((lane.worker ??= this.fleet.pin(lane.memory))) {
        if (task.request.job.wants === 'answer') [task.afterReset, lane.reset] = [!!lane.reset, false];
        give(lane.worker, task);
      } else {
        wanted++;
      }
    }
    return wanted;
  }

  /** Returns how many more workers the queue could use. */
  #fillGeneral(give: (worker: PoolWorker, task: Task) => void): number {
    if (!this.#queue.size) return 0;
    const busy = this.fleet.general('busy');
    const idle = this.fleet.general('idle');
    let wanted = 0;
    for (const task of this.#queue) {
      const { tool, signal } = task.request;
      if (signal?.aborted) continue;
      let worker = busy.find(({ sharedBy, tasks }) => sharedBy === tool && tasks.size < tool.concurrency);
      if (!worker || wanted) {
        if (busy.length + Math.ceil(wanted) >= this.#options.maxWorkers) break;
        worker = idle.shift();
        if (!worker) {
          // A little under, so that rounding errors ask for no extra worker.
          wanted += 0.999 / Math.min(tool.concurrency, this.#queue.size);
          continue;
        }
        busy.push(worker);
      }
      this.#queue.delete(task);
      give(worker, task);
    }
    return Math.ceil(wanted);
  }

  #failWaiting(error: Error): void {
    this.#loading?.reject(error);
    this.#loading = undefined;
    const homeless = [...this.#lanes.values()].flatMap(({ worker, tasks }) => (worker ? [] : [...tasks]));
    for (const task of [...this.#queue, ...homeless]) {
      if (!this.page.tools.has(task.request.tool.name)) task.fail('worker_start_failed', error.message);
    }
  }
}
