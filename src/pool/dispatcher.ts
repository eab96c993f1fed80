import { coalesced, withResolvers, type Resolvers } from '../shared/async.js';
import type { CancelScope } from '../shared/cancel-scope.js';
import type { ToolError } from '../shared/errors.js';
import type { WorkerEvent } from '../shared/events.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { Tools } from '../shared/tool.js';
import { Catalog } from './catalog.js';
import { Clock } from './clock.js';
import { Fleet } from './fleet.js';
import type { HostOptions } from './host.js';
import { Lane } from './lane.js';
import type { Line } from './line.js';
import { PageHost } from './page.js';
import { Queue } from './queue.js';
import { Ticket } from './ticket.js';

export interface DispatcherOptions {
  worker?: () => Worker;
  pageTools: Tools;
  maxWorkers: number;
  startTimeoutMs: number;
  emit(event: WorkerEvent): void;
}

/** The way into this layer: gives each call a ticket in the right line, and moves the lines when anything changes. */
export class Dispatcher {
  readonly clock = new Clock();
  readonly catalog: Catalog;
  readonly fleet: Fleet;
  readonly #hostOptions: HostOptions;
  readonly #queue: Queue;
  readonly #lanes = new Map<string, Lane>();
  // In a microtask, so that a batch can cancel all its calls before a freed worker takes one of them.
  readonly #wake = coalesced(() => this.#dispatch());
  #loading?: Resolvers<Error | undefined>;
  #isDisposed = false;

  constructor({ worker, pageTools, maxWorkers, startTimeoutMs, emit }: DispatcherOptions) {
    this.#hostOptions = { clock: this.clock, startTimeoutMs, onChange: this.#wake };
    this.catalog = new Catalog(pageTools, worker !== undefined);
    this.fleet = new Fleet({
      ...this.#hostOptions,
      make: worker!,
      maxWorkers,
      emit,
      onTools: (tools) => {
        this.catalog.update(tools);
        this.#endLoading(undefined);
      },
      onUnavailable: (error) => this.#failWaiting(error),
    });
    this.#queue = new Queue(this.catalog, this.fleet, this.#makePageHost(), maxWorkers);
  }

  /** Completes the catalog, which takes a worker. Gives the error if none starts. */
  async load(): Promise<Error | undefined> {
    if (this.catalog.isComplete) return undefined;
    this.#loading ??= withResolvers();
    this.#wake();
    return this.#loading.promise;
  }

  /** Takes a call's place in line. The caller must `leave` it. */
  join(tool: ToolSpec, scope: CancelScope, { mayPass = false } = {}): Ticket {
    const line = tool.lane ? this.#lane(tool.lane) : this.#queue;
    return new Ticket({ tool, mayPass, scope, line, onChange: this.#wake });
  }

  dispose(): void {
    this.#isDisposed = true;
    this.fleet.dispose();
    this.clock.dispose();
    this.#lanes.clear();
  }

  #lane(name: string): Lane {
    if (!this.#lanes.has(name)) this.#lanes.set(name, new Lane(this.catalog, this.fleet, this.#makePageHost()));
    return this.#lanes.get(name)!;
  }

  #makePageHost(): PageHost {
    return new PageHost(this.catalog.pageTools, this.#hostOptions);
  }

  #dispatch(): void {
    if (this.#isDisposed) return;
    let wanted = 0;
    for (const lane of this.#lanes.values()) wanted += lane.dispatch();
    wanted += this.#queue.dispatch();
    this.fleet.adjust(this.#loading ? 1 : wanted);
  }

  #endLoading(error: Error | undefined): void {
    this.#loading?.resolve(error);
    this.#loading = undefined;
  }

  #failWaiting(error: Error): void {
    this.#endLoading(error);
    const failed: ToolError = { code: 'worker_start_failed', message: error.message };
    const stranded: Line[] = [this.#queue, ...[...this.#lanes.values()].filter((lane) => !lane.hasWorker)];
    for (const claim of stranded.flatMap((line) => line.waiting())) {
      if (!this.catalog.isOnPage(claim.tool)) claim.refuse(failed);
    }
  }
}
