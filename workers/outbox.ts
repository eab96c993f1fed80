import { transfer } from 'comlink';
import { nextTask } from '../src/shared/async.js';
import type { Report } from '../src/shared/protocol.js';

/** Holds outcomes until the page asks for them. Jobs that end in one task share a message. */
export class Outbox {
  #reports: Report[] = [];
  #buffers: Transferable[] = [];
  #answer?: (reports: Report[]) => void;
  #running = 0;

  expect(jobs: number): void {
    this.#running += jobs;
  }

  add(report: Report, buffers: Transferable[] = []): void {
    this.#reports.push(report);
    this.#buffers.push(...buffers);
    this.#running--;
    if (this.#running === 0) this.#flush();
    else if (this.#reports.length === 1) void nextTask().then(() => this.#flush());
  }

  /** Resolves once there is something to report. An earlier request that is still open resolves with nothing. */
  next(): Promise<Report[]> {
    this.#answer?.([]);
    return new Promise((resolve) => {
      this.#answer = resolve;
      this.#flush();
    });
  }

  #flush(): void {
    if (!this.#answer || this.#reports.length === 0) return;
    this.#answer(transfer(this.#reports, this.#buffers));
    this.#answer = undefined;
    this.#reports = [];
    this.#buffers = [];
  }
}
