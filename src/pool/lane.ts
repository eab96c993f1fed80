import type { ToolSpec } from '../shared/protocol.js';
import type { Catalog } from './catalog.js';
import type { Fleet } from './fleet.js';
import { OUTDATED, type Claim, type Line } from './line.js';
import type { PageHost } from './page.js';
import type { PoolWorker } from './worker.js';

/** Runs its calls one at a time, in order, on one worker of its own. */
export class Lane implements Line {
  readonly #catalog: Catalog;
  readonly #fleet: Fleet;
  readonly #page: PageHost;
  /** In call order, across batches. */
  readonly #places = new Map<Claim, 'joined' | 'waiting' | 'aside' | 'holding'>();
  /** What its tools have asked the page to keep across kills. */
  readonly #memory = new Map<string, unknown>();
  #holder?: { claim: Claim; worker?: PoolWorker };
  #worker?: PoolWorker;
  #wasReset = false;

  constructor(catalog: Catalog, fleet: Fleet, page: PageHost) {
    this.#catalog = catalog;
    this.#fleet = fleet;
    this.#page = page;
  }

  join(claim: Claim): void {
    this.#places.set(claim, 'joined');
  }

  request(claim: Claim): void {
    this.#places.set(claim, 'waiting');
  }

  stepAside(claim: Claim): void {
    this.#release(claim);
    this.#places.set(claim, 'aside');
  }

  leave(claim: Claim): void {
    this.#release(claim);
    this.#places.delete(claim);
  }

  dispatch(): number {
    const claim = this.#holder ? undefined : this.#next();
    if (!claim) return 0;
    const { tool } = claim;
    if (!this.#catalog.isCurrent(tool)) {
      claim.refuse(OUTDATED);
      return 0;
    }
    const isEarlierCallRunning = [this.#page, this.#worker].some((host) => host && !host.isFreeFor(tool));
    if (isEarlierCallRunning) return 0;

    const isOnPage = this.#catalog.isOnPage(tool);
    const worker = isOnPage ? undefined : this.#workerFor(tool);
    if (!isOnPage && !worker) return 1;
    worker?.hold(tool);
    this.#holder = { claim, worker };
    this.#places.set(claim, 'holding');
    claim.grant(worker ?? this.#page);
    return 0;
  }

  get hasWorker(): boolean {
    return this.#worker !== undefined && this.#worker.phase !== 'ended';
  }

  takeResetNotice(isTold: boolean): boolean {
    const wasReset = this.#wasReset;
    if (isTold) this.#wasReset = false;
    return wasReset;
  }

  waiting(): Claim[] {
    return [...this.#places].flatMap(([claim, place]) => (place === 'waiting' ? claim : []));
  }

  /** The first in line. While that has stepped aside for a hook, the first that may pass it. */
  #next(): Claim | undefined {
    let isPassing = false;
    for (const [claim, place] of this.#places) {
      if (isPassing && !claim.mayPass) continue;
      if (place !== 'aside') return place === 'waiting' ? claim : undefined;
      isPassing = true;
    }
  }

  #workerFor(tool: ToolSpec): PoolWorker | undefined {
    if (this.#worker?.serves(tool)) return this.#worker;
    if (this.#worker) {
      // It has ended, or a deployment has changed the tool since it started.
      this.#worker.end('retired');
      // What the page has kept for the lane is not lost.
      this.#wasReset = this.#memory.size === 0;
    }
    this.#worker = this.#fleet.pin(tool);
    this.#worker?.remember(this.#memory);
    return this.#worker;
  }

  #release(claim: Claim): void {
    if (this.#holder?.claim !== claim) return;
    this.#holder.worker?.release();
    this.#holder = undefined;
  }
}
