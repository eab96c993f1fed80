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
import { PageHost } from './page.js';
import { Queue } from './queue.js';
import { Station } from './station.js';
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
  /** For page tools without a lane. */
  readonly #page: PageHost;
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
    this.#page = this.#makePageHost();
    this.#queue = new Queue(this.catalog, this.fleet, this.#page, maxWorkers);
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
    const line = tool.lane ? this.laneOf(tool) : this.#queue;
    return new Ticket({ tool, mayPass, scope, line, onChange: this.#wake });
  }

  laneOf({ lane: name = '' }: ToolSpec): Lane {
    if (!this.#lanes.has(name)) {
      const options = { ...this.#hostOptions, catalog: this.catalog, lane: name };
      const inWorker = new Station({ ...options, pin: (tool) => this.fleet.pin(tool) });
      const onPage = new Station({ ...options, pin: () => this.#makePageHost() });
      this.#lanes.set(name, new Lane(this.catalog, inWorker, onPage));
    }
    return this.#lanes.get(name)!;
  }

  /** Resets the lane that this tool is on. */
  reset(tool: ToolSpec): Promise<void> {
    this.#wake();
    return this.laneOf(tool).reset();
  }

  dispose(): void {
    this.#isDisposed = true;
    this.fleet.dispose();
    this.#page.dispose();
    for (const lane of this.#lanes.values()) lane.dispose();
    this.#lanes.clear();
    this.clock.dispose();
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
    for (const claim of [this.#queue, ...this.#lanes.values()].flatMap((line) => line.strand())) {
      if (!this.catalog.isOnPage(claim.tool)) claim.refuse(failed);
    }
  }
}
