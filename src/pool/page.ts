import { Runner } from '../runtime/runner.js';
import type { StopReason } from '../shared/protocol.js';
import type { Tools } from '../shared/tool.js';
import { Host, type HostOptions } from './host.js';
import type { Task } from './task.js';

/** Runs page tools under a worker's rules. Nothing can kill them, so one that outstays its grace is abandoned. */
export class PageHost extends Host {
  readonly id = undefined;
  readonly #runner: Runner;

  constructor(tools: Tools, options: HostOptions) {
    super(options);
    this.#runner = new Runner(tools, {
      notify: (notice) => this.onNotice(notice),
      probeFor: ({ id }) => {
        const task = this.tasks.get(id)!;
        return () => task.mustStop;
      },
    });
  }

  signal({ job }: Task, reason: StopReason, graceMs: number): void {
    this.#runner.stop(job.id, reason, graceMs);
  }

  kill({ job }: Task): void {
    this.finish(job.id, { status: 'stopped' });
    this.#runner.running.delete(job.id);
  }

  protected send(task: Task): void {
    const { job } = task;
    // As in a worker, the tool starts only once its call has finished sending it.
    queueMicrotask(async () => {
      this.finish(job.id, task.phase === 'running' ? await this.#runner.run(job) : { status: 'stopped' });
    });
  }
}
