import { coalesced } from '../shared/async.js';
import type { ToolError } from '../shared/errors.js';
import type { WorkerEvent } from '../shared/events.js';
import type { Tools } from '../shared/tool.js';
import { Clock } from './clock.js';
import type { HostOptions } from './host.js';
import { Lane } from './lane.js';
import type { Source } from './line.js';
import { PageTools } from './page-tools.js';
import type { Room } from './queue.js';
import { Script } from './script.js';
import type { WorkerPhase } from './worker.js';

/** Parents that wait for a nested call do not count toward `maxWorkers`, so this keeps their workers bounded. */
const MAX_WAITING_WORKERS = 16;

interface DispatcherOptions {
  maxWorkers: number;
  startTimeoutMs: number;
  emit(event: WorkerEvent): void;
}

/** Of two scripts, the one whose next call is nested deeper, or else came first, has the first pick of free room. */
function byUrgency(a: Script, b: Script): number {
  const [first, second] = [a, b].map((script) => script.line.waiting().next().value);
  if (!first || !second) return Number(!first) - Number(!second);
  return second.depth - first.depth || first.number - second.number;
}

/** Owns every script and lane of a pool, and moves their lines when anything changes. */
export class Dispatcher {
  readonly clock = new Clock();
  /** In a microtask, so that a batch can cancel all its calls before a freed worker takes one of them. */
  readonly wake = coalesced(() => this.#dispatch());
  readonly #options: DispatcherOptions;
  readonly #hostOptions: HostOptions;
  readonly #lanes = new Set<Lane>();
  #scripts: Script[] = [];
  #lastWorker = 0;

  constructor(options: DispatcherOptions) {
    this.#options = options;
    this.#hostOptions = { clock: this.clock, startTimeoutMs: options.startTimeoutMs, onChange: this.wake };
  }

  addScript(make: () => Worker, onToolsChanged: () => void): Source {
    const script: Script = new Script({
      ...this.#options,
      ...this.#hostOptions,
      make,
      nextId: () => ++this.#lastWorker,
      onToolsChanged,
      onUnavailable: (error) => this.#failWaiting(script, error),
    });
    this.#scripts.push(script);
    return script;
  }

  addPageTools(tools: Tools): Source {
    return new PageTools(tools, this.#hostOptions);
  }

  removeSource(source: Source): void {
    this.#scripts = this.#scripts.filter((script) => script !== source);
    for (const lane of this.#lanes) lane.forget(source);
    source.dispose();
    this.wake();
  }

  addLane(name: string): Lane {
    const lane = new Lane(name, this.#hostOptions);
    this.#lanes.add(lane);
    return lane;
  }

  removeLane(lane: Lane): void {
    this.#lanes.delete(lane);
    lane.dispose();
  }

  countWorkers(): Record<WorkerPhase, number> {
    const counts = { starting: 0, idle: 0, busy: 0, stopping: 0 };
    for (const { fleet } of this.#scripts) for (const phase of fleet.phases()) counts[phase]++;
    return counts;
  }

  #dispatch(): void {
    const forLanes: Source[] = [];
    for (const lane of this.#lanes) forLanes.push(...lane.dispatch());
    for (const script of this.#scripts.sort(byUrgency)) {
      script.dispatch(this.#room(), forLanes.filter((source) => source === script).length);
    }
  }

  #room(): Room {
    let free = this.#options.maxWorkers;
    let waiting = 0;
    for (const { fleet } of this.#scripts) {
      free -= fleet.inUse().length;
      waiting += fleet.countWaiting();
    }
    return { free, isCrowded: waiting >= MAX_WAITING_WORKERS };
  }

  #failWaiting(script: Script, error: Error): void {
    const failed: ToolError = { code: 'worker_start_failed', message: error.message };
    const stranded = [...script.line.waiting(), ...[...this.#lanes].flatMap((lane) => lane.strand(script))];
    for (const claim of stranded) claim.refuse(failed);
  }
}
