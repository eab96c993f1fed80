import { Runner } from '../runtime/runner.js';
import { isKillable } from '../runtime/setups.js';
import { toError } from '../shared/errors.js';
import type { EndReason } from '../shared/events.js';
import type { Failed, JobNotice, Outcome, Returned, StopReason } from '../shared/protocol.js';
import type { Tools } from '../shared/tool.js';
import { Host, type HostOptions } from './host.js';
import type { Task } from './task.js';

/** Runs page tools under a worker's rules. One that outstays its grace is abandoned, unless it can be killed. */
export class PageHost extends Host {
  readonly id = undefined;
  readonly #tools: Tools;
  readonly #runner: Runner;
  readonly #onChange: () => void;
  #hasLostState = false;

  constructor(tools: Tools, options: HostOptions) {
    super(options);
    this.#tools = tools;
    this.#onChange = options.onChange;
    this.#runner = new Runner(tools, {
      notify: (notice) => this.onNotice(notice),
      probeFor: ({ id }) => {
        const task = this.tasks.get(id)!;
        return () => task.mustStop;
      },
    });
  }

  serves(): boolean {
    return !this.endReason && !this.#hasLostState;
  }

  override release(): void {
    super.release();
    this.#endIfLost();
  }

  signal({ job }: Task, reason: StopReason, graceMs: number): void {
    this.#runner.stop(job.id, reason, graceMs);
  }

  kill(task: Task): void {
    if (isKillable(this.#tools[task.job.name]!)) this.end('killed');
    else this.#abandon(task);
  }

  reply({ job }: Task, question: number, answer: Returned | Failed): void {
    this.#runner.reply(job.id, question, answer);
  }

  end(reason: EndReason): void {
    this.endReason ??= reason;
    for (const task of this.tasks.values()) {
      task.stop('cancelled');
      this.#abandon(task);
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

  protected override onNotice(notice: JobNotice): void {
    if (notice.toolpool !== 'state_lost') return super.onNotice(notice);
    this.#hasLostState = true;
    this.#endIfLost();
  }

  protected override finish(id: number, outcome: Outcome): void {
    super.finish(id, outcome);
    this.#endIfLost();
  }

  /** Nothing can stop a tool on the page, so its task ends without it. */
  #abandon({ job }: Task): void {
    this.#runner.stop(job.id, 'cancelled', 0);
    this.#runner.running.delete(job.id);
    this.finish(job.id, { status: 'stopped' });
  }

  /** Waits until no call is here, so that a running one ends with its tool's own account of the loss, not as cancelled. */
  #endIfLost(): void {
    if (!this.#hasLostState || !this.isIdle || this.endReason) return;
    this.end('crashed');
    this.#onChange();
  }
}
