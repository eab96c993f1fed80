import { toError, type Thrown } from '../shared/errors.js';
import type { ToolSpec } from '../shared/protocol.js';
import { PoolWorker, type EndReason, type WorkerEvent, type WorkerPhase } from './worker.js';

const IDLE_MS = 30_000;
// Starting a worker competes with the call that was just sent, so the spare comes a little later.
const SPARE_DELAY_MS = 25;
const FIRST_BACKOFF_MS = 50;
const MAX_BACKOFF_MS = 1_000;

export interface FleetOptions {
  worker: () => Worker;
  maxWorkers: number;
  startTimeoutMs: number;
  emit: (event: WorkerEvent) => void;
}

interface FleetOwner {
  onChange(): void;
  onTools(tools: ToolSpec[]): void;
  /** A start failed, and no worker is left to serve what waits. */
  onUnavailable(error: Error): void;
}

/** Keeps the right number of workers alive: starts them, backs off, keeps the spare and retires the rest. */
export class Fleet {
  /** Those that no lane has taken, oldest first. */
  readonly #general = new Set<PoolWorker>();
  readonly #all = new Set<PoolWorker>();
  readonly #timers = new Map<'backoff' | 'spare' | 'retire', ReturnType<typeof setTimeout>>();
  readonly #options: FleetOptions;
  readonly #owner: FleetOwner;
  #started = 0;
  #failures = 0;

  constructor(options: FleetOptions, owner: FleetOwner) {
    this.#options = options;
    this.#owner = owner;
  }

  general(...phases: WorkerPhase[]): PoolWorker[] {
    const found: PoolWorker[] = [];
    for (const worker of this.#general) if (phases.includes(worker.phase as WorkerPhase)) found.push(worker);
    return found;
  }

  /** Gives a lane the newest idle worker, which has the least history. */
  pin(memory: Map<string, unknown>): PoolWorker | undefined {
    const worker = this.general('idle').pop();
    if (worker) this.#general.delete(worker);
    worker?.remember(memory);
    return worker;
  }

  /** Makes sure that `wanted` workers are on their way, and trims what is too many. */
  adjust(wanted: number): void {
    const { maxWorkers } = this.#options;
    const stopping = this.general('stopping').sort((a, b) => b.since - a.since);
    for (const worker of stopping.slice(maxWorkers)) worker.kill();

    for (let coming = this.general('starting').length; coming < wanted && this.#mayStart(); coming++) this.#start();

    const idle = this.general('idle');
    const room = Math.max(maxWorkers - this.general('busy').length, 0) + 1;
    for (const worker of idle.slice(room)) worker.end('retired');
    if (idle.length > 1) this.#later('retire', IDLE_MS, () => this.#retire());

    if (!this.#failures && this.#lacksSpare()) {
      this.#later('spare', SPARE_DELAY_MS, () => {
        while (this.#mayStart() && this.#lacksSpare()) this.#start();
      });
    }
  }

  count(): Record<WorkerPhase, number> {
    const counts = { starting: 0, idle: 0, busy: 0, stopping: 0 };
    for (const worker of this.#all) counts[worker.phase as WorkerPhase]++;
    return counts;
  }

  dispose(): void {
    for (const worker of this.#all) worker.end('disposed');
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  /** One worker for the next call, or those that are busy, and one more. */
  #lacksSpare(): boolean {
    const free = this.general('starting', 'idle').length;
    return this.#started > 0 && free < (this.general('busy').length || this.#all.size > this.#general.size ? 1 : 2);
  }

  /** After a failure, one try at a time. */
  #mayStart(): boolean {
    return !this.#failures || (!this.#timers.has('backoff') && !this.general('starting').length);
  }

  #start(): void {
    const { worker: make, startTimeoutMs, emit } = this.#options;
    const worker = new PoolWorker(++this.#started, {
      make,
      startTimeoutMs,
      emit,
      onReady: (tools) => {
        this.#failures = 0;
        this.#owner.onTools(tools);
        this.#owner.onChange();
      },
      onEnded: (ended, reason, error) => this.#forget(ended, reason, error),
    });
    this.#general.add(worker);
    this.#all.add(worker);
    worker.start();
  }

  #forget(worker: PoolWorker, reason: EndReason, error: Thrown = { message: 'It closed itself' }): void {
    this.#general.delete(worker);
    this.#all.delete(worker);
    if (reason === 'retired' || reason === 'disposed') return;
    // One that closes before any call would otherwise be replaced for ever.
    if (reason === 'start_failed' || (reason === 'crashed' && !worker.used)) {
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** this.#failures++, MAX_BACKOFF_MS);
      this.#later('backoff', backoff, () => this.#owner.onChange());
      if (!this.general('starting', 'idle', 'busy').length) {
        this.#owner.onUnavailable(new Error(`No worker could start. ${error.message}`, { cause: toError(error) }));
      }
    }
    this.#owner.onChange();
  }

  #retire(): void {
    const extra = this.general('idle').slice(1);
    const kept = extra.filter((worker) => performance.now() - worker.since < IDLE_MS);
    for (const worker of extra) if (!kept.includes(worker)) worker.end('retired');
    if (kept.length) this.#later('retire', IDLE_MS, () => this.#retire());
  }

  #later(name: 'backoff' | 'spare' | 'retire', ms: number, work: () => void): void {
    if (this.#timers.has(name)) return;
    const timer = setTimeout(() => {
      this.#timers.delete(name);
      work();
    }, ms);
    this.#timers.set(name, timer);
  }
}
