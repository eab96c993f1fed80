import { withResolvers, type Resolvers } from '../shared/async.js';
import type { ToolSpec } from '../shared/protocol.js';
import { Fleet, type FleetOptions } from './fleet.js';
import type { Host } from './host.js';
import type { PlacedTool, Source } from './line.js';
import { Queue, type Room } from './queue.js';
import { hasSameRules } from './worker.js';

interface ScriptOptions extends Omit<FleetOptions, 'onTools'> {
  /** Hears that its tools have become known, or that a deployment has changed them. */
  onToolsChanged(): void;
}

let added = 0;

/** A worker's script: the tools that it serves, its workers, and the queue for them. */
export class Script implements Source {
  readonly isOnPage = false;
  readonly addedAt = ++added;
  readonly fleet: Fleet;
  readonly line: Queue;
  tools: Map<string, PlacedTool> | undefined;
  readonly #options: ScriptOptions;
  #described?: string;
  #loading?: Resolvers<Error | undefined>;
  #isDisposed = false;

  constructor(options: ScriptOptions) {
    this.#options = options;
    this.fleet = new Fleet({
      ...options,
      onTools: (tools) => this.#update([...tools.values()]),
      onUnavailable: (error) => {
        this.#endLoading(error);
        options.onUnavailable(error);
      },
    });
    this.line = new Queue(this.fleet);
  }

  async load(): Promise<Error | undefined> {
    if (this.tools || this.#isDisposed) return undefined;
    this.#loading ??= withResolvers();
    this.#options.onChange();
    return this.#loading.promise;
  }

  isCurrent(tool: ToolSpec): boolean {
    return !this.#isDisposed && hasSameRules(tool, this.tools?.get(tool.name));
  }

  pin(tool: ToolSpec): Host | undefined {
    return this.fleet.pin(tool);
  }

  /** `forLanes` is how many of its workers lanes are waiting for. */
  dispatch(room: Room, forLanes: number): void {
    const wanted = forLanes + this.line.dispatch(room);
    // Until its tools are known no call can wait for it, and one worker is enough to tell them.
    this.fleet.adjust(this.#loading ? 1 : wanted);
  }

  dispose(): void {
    this.#isDisposed = true;
    this.fleet.dispose();
    this.#endLoading(undefined);
  }

  /** Takes each new worker's word for what the script serves: a deployment may have changed that. */
  #update(tools: ToolSpec[]): void {
    const described = JSON.stringify(tools);
    if (described !== this.#described) {
      this.#described = described;
      this.tools = new Map(tools.map((tool) => [tool.name, { ...tool, source: this }]));
      this.#options.onToolsChanged();
    }
    this.#endLoading(undefined);
  }

  #endLoading(error: Error | undefined): void {
    this.#loading?.resolve(error);
    this.#loading = undefined;
  }
}
