import type { CancelScope } from '../shared/cancel-scope.js';
import type { Failed, Returned } from '../shared/protocol.js';
import type { Client, Task } from './task.js';

/** `again`: it was reset, or failed for a reason that will pass, and whoever needs it should ask once more. */
type SetupOutcome = Returned | Failed | { status: 'again' };

type SetupStatus = 'running' | 'done' | 'failed';

export interface SetupOptions {
  app: unknown;
  /** Who needed it first, and hears of a failure that nobody is waiting for. */
  client: Client;
  /** What the lane has kept for it. */
  kept?: Map<string, unknown>;
  /** Hears of a failure first, and says whether to try again. */
  shouldRetry?(): boolean;
}

/** One run of a `setup` on one host. Any number of calls may wait for it, and no call's cancel stops it. */
export class Setup {
  readonly task: Task;
  readonly #outcome: Promise<SetupOutcome>;
  readonly #waiting = new Set<Client>();
  #progress?: { value: unknown };
  #status: SetupStatus = 'running';

  constructor({ client, kept, shouldRetry }: SetupOptions, start: (client: Client) => Task) {
    this.task = start({ key: client.key, graceMs: client.graceMs, kept, onProgress: (value) => this.#report(value) });
    this.#outcome = this.task.outcome.then((outcome) => {
      this.#status = outcome.status === 'returned' ? 'done' : 'failed';
      if (outcome.status === 'returned') return outcome;
      if (shouldRetry?.()) return { status: 'again' };
      if (this.#waiting.size === 0 && outcome.error.code === 'tool_error') client.onLateFailure?.(outcome);
      return outcome;
    });
  }

  get status(): SetupStatus {
    return this.#status;
  }

  /** Passes its progress on to `client` meanwhile, starting with the latest. */
  async wait(client: Client, scope: CancelScope): Promise<SetupOutcome> {
    this.#waiting.add(client);
    if (this.#progress) client.onProgress?.(this.#progress.value);
    try {
      return await scope.wait(this.#outcome);
    } finally {
      this.#waiting.delete(client);
    }
  }

  #report(value: unknown): void {
    this.#progress = { value };
    for (const client of this.#waiting) client.onProgress?.(value);
  }
}
