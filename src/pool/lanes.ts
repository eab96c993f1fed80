import type { Dispatcher } from './dispatcher.js';
import type { Lane } from './lane.js';
import type { Line, PlacedTool } from './line.js';

/** The lanes of a pool or a scope. A scope has a copy of its own of each lane that it does not share. */
export class Lanes {
  readonly #dispatcher: Dispatcher;
  readonly #shared?: { names: readonly string[]; with: Lanes };
  readonly #own = new Map<string, Lane>();

  constructor(dispatcher: Dispatcher, shared?: { names: readonly string[]; with: Lanes }) {
    this.#dispatcher = dispatcher;
    this.#shared = shared;
  }

  get(name: string): Lane {
    if (this.#shared?.names.includes(name)) return this.#shared.with.get(name);
    if (!this.#own.has(name)) this.#own.set(name, this.#dispatcher.addLane(name));
    return this.#own.get(name)!;
  }

  lineFor({ lane, source }: PlacedTool): Line {
    return lane ? this.get(lane) : source.line;
  }

  dispose(): void {
    for (const lane of this.#own.values()) this.#dispatcher.removeLane(lane);
    this.#own.clear();
  }
}
