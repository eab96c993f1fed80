import { toError, type Thrown } from '../shared/errors.js';
import type { EndReason, WorkerEvent } from '../shared/events.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { HostOptions } from './host.js';
import { PoolWorker, type WorkerPhase } from './worker.js';

const IDLE_MS = 30_000;
// Starting a worker competes with the call that was just sent, so the spare comes a little later.
const SPARE_DELAY_MS = 25;
const FIRST_BACKOFF_MS = 50;
const MAX_BACKOFF_MS = 1_000;

export interface FleetOptions extends HostOptions {
  make(): Worker;
  /** Ids are unique in the pool, whatever the script. */
  nextId(): number;
  maxWorkers: number;
  emit(event: WorkerEvent): void;
  onTools(tools: Map<string, ToolSpec>): void;
  /** A start failed, and no worker is left to serve what waits. */
  onUnavailable(error: Error): void;
}

type Chore = 'backoff' | 'spare' | 'retire';

const isInUse = (worker: PoolWorker): boolean => worker.phase === 'busy' && worker.holders > worker.waiters;
/** Held only by parents that wait for a nested call. */
const isWaiting = (worker: PoolWorker): boolean => worker.waiters > 0 && worker.waiters === worker.holders;
/** Still running something that no call is waiting for: a job that was told to stop, or a cancelled call's `setup`. */
const isAbandoned = (worker: PoolWorker): boolean =>
  worker.phase === 'stopping' || (worker.phase === 'busy' && worker.holders === 0);

/** Keeps the right number of workers alive: starts them, backs off, keeps the spare and retires the rest. */
export class Fleet {
  readonly #all = new Set<PoolWorker>();
  /** Those that no lane has taken, oldest first. */
  #general: PoolWorker[] = [];
  readonly #scheduled = new Set<Chore>();
  readonly #options: FleetOptions;
  #phase: 'unused' | 'running' | 'disposed' = 'unused';
  /** Failed starts in a row. */
  #failures = 0;

  constructor(options: FleetOptions) {
    this.#options = options;
  }

  /** The workers that count toward `maxWorkers`. */
  inUse(): PoolWorker[] {
    return this.#general.filter(isInUse);
  }

  /** How many workers are held only by parents that wait for a nested call. */
  countWaiting(): number {
    return this.#general.filter(isWaiting).length;
  }

  /** A worker that no call holds: one where the tool is set up, or else the oldest, so that the others can retire. */
  findFree(tool: ToolSpec): PoolWorker | undefined {
    const free = this.#freeFor(tool);
    return free.find((worker) => worker.setupOf(tool)) ?? free[0];
  }

  /** Gives a lane the newest free worker for good, since that has the least history. */
  pin(tool: ToolSpec): PoolWorker | undefined {
    const pinned = this.#freeFor(tool).at(-1);
    this.#general = this.#general.filter((worker) => worker !== pinned);
    return pinned;
  }

  /** Makes sure that `wanted` workers are on their way, and ends those that are too many. */
  adjust(wanted: number): void {
    const { maxWorkers } = this.#options;
    const abandoned = this.#general.filter(isAbandoned).sort((a, b) => b.since - a.since);
    for (const worker of abandoned.slice(maxWorkers)) worker.kill();

    for (let coming = this.#in('starting').length; coming < wanted && this.#mayStart(); coming++) this.#start();

    const idle = this.#in('idle');
    const roomWithSpare = Math.max(maxWorkers - this.inUse().length, 0) + 1;
    for (const worker of idle.slice(roomWithSpare)) worker.end('retired');
    if (idle.length > 1) this.#schedule('retire', IDLE_MS, () => this.#retire());

    if (this.#failures === 0 && this.#lacksSpare()) {
      this.#schedule('spare', SPARE_DELAY_MS, () => {
        while (this.#mayStart() && this.#lacksSpare()) this.#start();
      });
    }
  }

  phases(): WorkerPhase[] {
    return Array.from(this.#all, (worker) => worker.phase as WorkerPhase);
  }

  dispose(): void {
    this.#phase = 'disposed';
    for (const worker of this.#all) worker.dispose();
  }

  #in(...phases: PoolWorker['phase'][]): PoolWorker[] {
    return this.#general.filter((worker) => phases.includes(worker.phase));
  }

  #freeFor(tool: ToolSpec): PoolWorker[] {
    for (const worker of this.#in('idle')) if (!worker.serves(tool)) worker.end('retired');
    return this.#in('idle', 'busy').filter((worker) => worker.holders === 0 && worker.isFreeFor(tool));
  }

  /** The spare is one more than the workers at work. While none is, the next call needs one as well. */
  #lacksSpare(): boolean {
    const isAnyAtWork =
      this.#general.some((worker) => worker.holders > 0 && worker.phase === 'busy') ||
      this.#all.size > this.#general.length;
    return this.#phase === 'running' && this.#in('starting', 'idle').length < (isAnyAtWork ? 1 : 2);
  }

  /** After a failure, one try at a time. */
  #mayStart(): boolean {
    return this.#failures === 0 || (!this.#scheduled.has('backoff') && this.#in('starting').length === 0);
  }

  #start(): void {
    this.#phase = 'running';
    const worker = new PoolWorker(this.#options.nextId(), {
      ...this.#options,
      onReady: (tools) => {
        this.#failures = 0;
        this.#options.onTools(tools);
        this.#options.onChange();
      },
      onEnded: (ended, reason, error) => this.#forget(ended, reason, error),
    });
    this.#general.push(worker);
    this.#all.add(worker);
    worker.launch();
  }

  #forget(ended: PoolWorker, reason: EndReason, error: Thrown = { message: 'It closed itself' }): void {
    const { onChange, onUnavailable } = this.#options;
    this.#general = this.#general.filter((worker) => worker !== ended);
    this.#all.delete(ended);
    // One that closes before any call would otherwise be replaced for ever. A lane limits its own restarts.
    const closedUnused = reason === 'crashed' && ended.lastTool === undefined && ended.lane === undefined;
    if (reason === 'start_failed' || closedUnused) {
      this.#schedule('backoff', Math.min(FIRST_BACKOFF_MS * 2 ** this.#failures++, MAX_BACKOFF_MS), onChange);
      // A waiting parent's worker is no help: it will not be free until its child has had another.
      if (this.#in('starting', 'idle', 'busy').every(isWaiting)) {
        onUnavailable(new Error(`No worker could start. ${error.message}`, { cause: toError(error) }));
      }
    }
    if (ended.holders === 0 && reason !== 'retired') onChange();
  }

  #retire(): void {
    const now = this.#options.clock.now();
    for (const worker of this.#in('idle').slice(1)) {
      if (now - worker.since >= IDLE_MS) worker.end('retired');
      else this.#schedule('retire', IDLE_MS, () => this.#retire());
    }
  }

  #schedule(chore: Chore, ms: number, work: () => void): void {
    if (this.#scheduled.has(chore)) return;
    this.#scheduled.add(chore);
    this.#options.clock.after(ms, () => {
      this.#scheduled.delete(chore);
      work();
    });
  }
}
