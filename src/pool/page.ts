import { Runner } from '../runtime/runner.js';
import { toError } from '../shared/errors.js';
import type { EndReason } from '../shared/events.js';
import type { Failed, Returned, StopReason } from '../shared/protocol.js';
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

  serves(): boolean {
    return !this.endReason;
  }

  signal({ job }: Task, reason: StopReason, graceMs: number): void {
    this.#runner.stop(job.id, reason, graceMs);
  }

  kill({ job }: Task): void {
    this.#runner.stop(job.id, 'cancelled', 0);
    this.#runner.running.delete(job.id);
    this.finish(job.id, { status: 'stopped' });
  }

  reply({ job }: Task, question: number, answer: Returned | Failed): void {
    this.#runner.reply(job.id, question, answer);
  }

  end(reason: EndReason): void {
    this.endReason ??= reason;
    for (const task of this.tasks.values()) {
      task.stop('cancelled');
      this.kill(task);
    }
    this.#runner.dropStates();
  }

  reportStray({ error }: Failed): void {
    console.error(toError(error));
  }

  protected send(task: Task): void {
    const { job } = task;
    // As in a worker, the tool starts only once its call has finished sending it.
    queueMicrotask(async () => {
      this.finish(job.id, task.phase === 'running' ? await this.#runner.run(job) : { status: 'stopped' });
    });
  }
}
