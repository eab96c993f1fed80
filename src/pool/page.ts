import { describeTools } from '../runtime/describe.js';
import { Host } from '../runtime/host.js';
import type { StopReason, ToolSpec } from '../shared/protocol.js';
import type { Tools } from '../shared/tool.js';
import type { Place, Task } from './task.js';

/** Runs page tools under a worker's rules. Nothing can kill them, so one that outstays its grace is abandoned. */
export class Page implements Place {
  readonly tools: Map<string, ToolSpec>;
  readonly #host: Host;
  readonly #tasks = new Map<number, Task>();

  constructor(tools: Tools) {
    this.tools = new Map(describeTools(tools).map((tool) => [tool.name, tool]));
    this.#host = new Host(tools, { notify: (notice) => this.#tasks.get(notice.key)?.hear(notice) });
  }

  async run(task: Task): Promise<void> {
    const { job, args } = task.request;
    // Tool code must not run in the middle of a dispatch.
    await Promise.resolve();
    if (task.phase === 'stopping' || task.phase === 'ended') return task.end();
    this.#tasks.set(job.key, task);
    const outcome = await this.#host.run(job, args);
    this.#tasks.delete(job.key);
    task.finish(outcome);
  }

  signal(task: Task, reason: StopReason, graceMs: number): void {
    // Nor its abort listeners in the middle of a cancel.
    queueMicrotask(() => this.#host.cancel(task.request.job.key, reason, graceMs));
  }

  kill(task: Task): void {
    const { key } = task.request.job;
    this.#tasks.delete(key);
    queueMicrotask(() => this.#host.running.delete(key));
    task.end();
  }
}
