import type { ToolSpec } from '../shared/protocol.js';
import type { Catalog } from './catalog.js';
import type { Fleet } from './fleet.js';
import { OUTDATED, type Claim, type Line } from './line.js';
import type { PageHost } from './page.js';
import type { PoolWorker } from './worker.js';

const hasRoom = (worker: PoolWorker, tool: ToolSpec): boolean =>
  worker.lastTool?.name === tool.name && worker.holders < tool.concurrency && worker.serves(tool);

/** How many workers these calls would fill, up to `limit`. */
function workersFor(claims: Iterable<Claim>, limit: number): number {
  const freeSlots = new Map<string, number>();
  let workers = 0;
  for (const { tool } of claims) {
    if (workers >= limit) break;
    const free = freeSlots.get(tool.name) ?? 0;
    if (free === 0) workers++;
    freeSlots.set(tool.name, (free || tool.concurrency) - 1);
  }
  return workers;
}

/** The line for tools without a lane: first come, first served, on at most `maxWorkers` workers. */
export class Queue implements Line {
  readonly #catalog: Catalog;
  readonly #fleet: Fleet;
  readonly #page: PageHost;
  readonly #maxWorkers: number;
  readonly #waiting = new Set<Claim>();
  readonly #held = new Map<Claim, PoolWorker>();

  constructor(catalog: Catalog, fleet: Fleet, page: PageHost, maxWorkers: number) {
    this.#catalog = catalog;
    this.#fleet = fleet;
    this.#page = page;
    this.#maxWorkers = maxWorkers;
  }

  /** Only asking counts here, so a call that waits for a hook keeps nobody waiting. */
  join(): void {}

  request(claim: Claim): void {
    if (this.#catalog.isOnPage(claim.tool)) claim.grant({ host: this.#page });
    else this.#waiting.add(claim);
  }

  stepAside(claim: Claim): void {
    this.leave(claim);
  }

  leave(claim: Claim): void {
    this.#waiting.delete(claim);
    this.#held.get(claim)?.release();
    this.#held.delete(claim);
  }

  dispatch(): number {
    if (this.#waiting.size === 0) return 0;
    const inUse = this.#fleet.inUse();
    for (const claim of this.#waiting) {
      const { tool } = claim;
      if (!this.#catalog.isCurrent(tool)) {
        claim.refuse(OUTDATED);
        continue;
      }
      let worker = inUse.find((candidate) => hasRoom(candidate, tool));
      if (!worker) {
        worker = inUse.length < this.#maxWorkers ? this.#fleet.findFree(tool) : undefined;
        if (!worker) break;
        inUse.push(worker);
      }
      this.#waiting.delete(claim);
      this.#held.set(claim, worker);
      worker.hold(tool);
      claim.grant({ host: worker });
    }
    return workersFor(this.#waiting, this.#maxWorkers - inUse.length);
  }

  strand(): Claim[] {
    return [...this.#waiting];
  }
}
