import { toSpecs } from '../runtime/specs.js';
import type { Tools } from '../shared/tool.js';
import type { Host, HostOptions } from './host.js';
import type { Line, PlacedTool, Source } from './line.js';
import { PageHost } from './page.js';

let added = 0;

/** A set of page tools. Those without a lane never wait for one another. */
export class PageTools implements Source {
  readonly isOnPage = true;
  readonly addedAt = ++added;
  readonly tools: Map<string, PlacedTool>;
  readonly line: Line;
  readonly #makeHost: () => PageHost;
  readonly #host: PageHost;

  constructor(tools: Tools, options: HostOptions) {
    this.tools = new Map(toSpecs(tools).map((tool) => [tool.name, { ...tool, source: this }]));
    this.#makeHost = () => new PageHost(tools, options);
    const host = (this.#host = this.#makeHost());
    this.line = { join() {}, request: (claim) => claim.grant({ host }), stepAside() {}, leave() {} };
  }

  async load(): Promise<undefined> {}

  isCurrent(): boolean {
    return !this.#host.endReason;
  }

  /** A runner of its own, so that each lane, and each scope's copy of it, has its own state. */
  pin(): Host {
    return this.#makeHost();
  }

  dispose(): void {
    this.#host.dispose();
  }
}
