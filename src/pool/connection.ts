import { transfer, wrap, type Endpoint, type Remote } from 'comlink';
import { coalesced } from '../shared/async.js';
import { checkDepth, cloneWith } from '../shared/clone.js';
import { makeFlag, toolFailure } from '../shared/protocol.js';
import type { Failed, Flags, Job, Outcome, Report, Returned, StopReason, WorkerApi } from '../shared/protocol.js';

export function flagStop({ stop, timeout }: Flags, reason: StopReason): void {
  if (reason === 'timeout') URL.revokeObjectURL(timeout);
  URL.revokeObjectURL(stop);
}

/**
 * Comlink keeps an endpoint until its proxies are collected, and an unanswered request keeps those alive from the
 * worker's listeners. So an endpoint that did not let go would keep every killed worker in memory for good.
 */
function toEndpoint(worker: Worker | undefined): Endpoint & { detach(): void } {
  return {
    postMessage: (message, buffers = []) => cloneWith((plain) => worker?.postMessage(plain, buffers), message),
    addEventListener: (type, listener) => worker?.addEventListener(type, listener),
    removeEventListener: (type, listener) => worker?.removeEventListener(type, listener),
    detach: () => void (worker = undefined),
  };
}

/** The page's side of the protocol: sends one worker its jobs through Comlink, and collects their outcomes. */
export class Connection {
  readonly #api: Pick<Remote<WorkerApi>, keyof WorkerApi>;
  readonly #detach: () => void;
  readonly #onOutcome: (id: number, outcome: Outcome) => void;
  /** Jobs for a shared worker that start together travel in one message. */
  readonly #outbox: Job[] = [];
  readonly #flushSoon = coalesced(() => this.#flush());
  #flags?: Flags;
  #unreported = 0;
  #openRequests = 0;

  constructor(worker: Worker, onOutcome: (id: number, outcome: Outcome) => void) {
    const endpoint = toEndpoint(worker);
    this.#detach = endpoint.detach;
    // Taken once: Comlink builds a new proxy at every property access.
    const { run, stop, setFlags, reply } = wrap<WorkerApi>(endpoint);
    this.#api = { run, stop, setFlags, reply };
    this.#onOutcome = onOutcome;
    this.renewFlags();
  }

  send(job: Job): void {
    // The application's arguments go alone, since those that cannot be cloned fail their whole message.
    if (!job.isShared || job.input.form === 'value') return void this.#request([job]);
    this.#outbox.push(job);
    this.#flushSoon();
  }

  stop(id: number, reason: StopReason, graceMs: number): void {
    this.#flush();
    flagStop(this.#flags!, reason);
    void this.#api.stop(id, reason, graceMs);
  }

  /** A revoked flag cannot be restored, so the jobs to come need new ones. */
  renewFlags(): void {
    this.#releaseFlags();
    this.#flags = { stop: makeFlag(), timeout: makeFlag() };
    void this.#api.setFlags(this.#flags);
  }

  /** Frees the flags too. A loop that outlives `terminate()` reads that as a stop. */
  close(): void {
    this.#releaseFlags();
    this.#detach();
  }

  async reply(id: number, number: number, answer: Returned | Failed): Promise<void> {
    try {
      checkDepth(answer);
      await this.#api.reply(id, number, transfer(answer, (answer.status === 'returned' && answer.transfer) || []));
    } catch (thrown) {
      // A page tool's value could not be cloned.
      void this.#api.reply(id, number, toolFailure(thrown));
    }
  }

  #releaseFlags(): void {
    if (this.#flags) Object.values(this.#flags).forEach(URL.revokeObjectURL);
  }

  #flush(): void {
    if (this.#outbox.length > 0) void this.#request(this.#outbox.splice(0));
  }

  async #request(jobs: Job[]): Promise<void> {
    this.#unreported += jobs.length;
    this.#openRequests++;
    let reports: Report[];
    try {
      const input = jobs[0]?.input;
      if (input?.form === 'value') checkDepth(input.value);
      reports = await this.#api.run(input?.form === 'value' ? transfer(jobs, input.transfer) : jobs);
    } catch (thrown) {
      // The message could not be cloned, so nothing was sent.
      const outcome = toolFailure(thrown);
      reports = jobs.map(({ id }) => ({ id, outcome }));
    }
    this.#openRequests--;
    this.#unreported -= reports.length;
    for (const { id, outcome } of reports) this.#onOutcome(id, outcome);
    // A reply holds only the jobs that had ended by then, so the others are asked for again.
    if (this.#unreported > 0 && this.#openRequests === 0) void this.#request([]);
  }
}
