import type { ToolSpec } from '../shared/protocol.js';
import type { Catalog } from './catalog.js';
import type { Host } from './host.js';
import { OUTDATED, type Claim, type Line } from './line.js';
import type { Station } from './station.js';

/** Runs its calls one at a time, in order, on a worker of its own. What happens to that worker is in `station.ts`. */
export class Lane implements Line {
  readonly #catalog: Catalog;
  readonly #inWorker: Station;
  readonly #onPage: Station;
  /** In call order, across batches. */
  readonly #places = new Map<Claim, 'joined' | 'waiting' | 'aside' | 'holding'>();
  #holder?: { claim: Claim; host: Host };

  constructor(catalog: Catalog, inWorker: Station, onPage: Station) {
    this.#catalog = catalog;
    this.#inWorker = inWorker;
    this.#onPage = onPage;
  }

  join(claim: Claim): void {
    this.#places.set(claim, 'joined');
  }

  request(claim: Claim): void {
    this.#release(claim);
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
    for (const station of this.#stations) station.tidy();
    if (this.#grantNext() === 'needs_worker') return 1;
    return this.#stations.filter((station) => station.prepare()).length;
  }

  strand(): Claim[] {
    this.#inWorker.giveUp();
    if (this.#inWorker.hasHost) return [];
    return [...this.#places].flatMap(([claim, place]) => (place === 'waiting' ? claim : []));
  }

  isSetUp(tool: ToolSpec): boolean {
    return this.#stationOf(tool).isSetUp(tool);
  }

  async reset(): Promise<void> {
    this.#holder?.claim.interrupt();
    await Promise.all(this.#stations.map((station) => station.reset()));
  }

  /** The fleet ends the workers. */
  dispose(): void {
    this.#onPage.dispose();
  }

  get #stations(): Station[] {
    return [this.#inWorker, this.#onPage];
  }

  #stationOf(tool: ToolSpec): Station {
    return this.#catalog.isOnPage(tool) ? this.#onPage : this.#inWorker;
  }

  #grantNext(): 'needs_worker' | undefined {
    const claim = this.#holder ? undefined : this.#next();
    if (!claim) return;
    const { tool } = claim;
    if (!this.#catalog.isCurrent(tool)) return void claim.refuse(OUTDATED);
    if (this.#stations.some((station) => station.isBusyFor(tool))) return;

    const station = this.#stationOf(tool);
    const host = station.hostFor(tool);
    if (!host) return 'needs_worker';
    host.hold(tool);
    this.#holder = { claim, host };
    this.#places.set(claim, 'holding');
    claim.grant({ host, station });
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

  #release(claim: Claim): void {
    if (this.#holder?.claim !== claim) return;
    this.#holder.host.release();
    this.#holder = undefined;
  }
}
