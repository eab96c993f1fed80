import type { ToolSpec } from '../shared/protocol.js';
import type { Fleet } from './fleet.js';
import { OUTDATED, type Claim, type Line } from './line.js';
import type { PoolWorker } from './worker.js';

/** What the queues of all scripts share. */
export interface Room {
  /** How many more workers may run calls. */
  free: number;
  /** So many workers are held by waiting parents that another parent starts only if one of them is stuck on it. */
  isCrowded: boolean;
}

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

/**
 * The line for a script's tools without a lane: first come, first served. Nested calls go first, the deepest first,
 * so that few parents hold a worker while they wait.
 */
export class Queue implements Line {
  readonly #fleet: Fleet;
  readonly #byDepth: Set<Claim>[] = [];
  readonly #held = new Map<Claim, PoolWorker>();

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
  }

  /** Only asking counts here, so a call that waits for a hook keeps nobody waiting. */
  join(): void {}

  request(claim: Claim): void {
    (this.#byDepth[claim.depth] ??= new Set()).add(claim);
  }

  stepAside(claim: Claim): void {
    this.leave(claim);
  }

  leave(claim: Claim): void {
    this.#byDepth[claim.depth]?.delete(claim);
    this.#held.get(claim)?.release();
    this.#held.delete(claim);
  }

  /** In the order in which they are served. */
  *waiting(isCrowded = false): Generator<Claim, undefined> {
    for (let depth = this.#byDepth.length - 1; depth >= 0; depth--) {
      for (const claim of this.#byDepth[depth] ?? []) {
        if (!isCrowded || !claim.tool.isParent || claim.blocksAncestor) yield claim;
      }
    }
  }

  /** Grants what can be granted, and says how many more workers the queue could use. */
  dispatch({ free, isCrowded }: Room): number {
    const inUse = this.#fleet.inUse();
    for (const claim of this.waiting(isCrowded)) {
      const { tool } = claim;
      if (!tool.source.isCurrent(tool)) {
        claim.refuse(OUTDATED);
        continue;
      }
      let worker = inUse.find((candidate) => hasRoom(candidate, tool));
      if (!worker) {
        worker = free > 0 ? this.#fleet.findFree(tool) : undefined;
        if (!worker) return workersFor(this.waiting(isCrowded), free);
        inUse.push(worker);
        free--;
      }
      this.#byDepth[claim.depth]!.delete(claim);
      this.#held.set(claim, worker);
      worker.hold(tool);
      claim.grant({ host: worker });
    }
    return 0;
  }
}
