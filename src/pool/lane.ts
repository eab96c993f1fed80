import type { Host, HostOptions } from './host.js';
import { OUTDATED, type Claim, type Line, type PlacedTool, type Source } from './line.js';
import { Station } from './station.js';

/** `joined`: it has not asked for the host yet. `aside`: it has given the host back while hooks decide. */
type Place = 'joined' | 'waiting' | 'aside' | 'holding';

/** Runs its calls one at a time, in order, on a worker of its own. What happens to that worker is in `station.ts`. */
export class Lane implements Line {
  readonly #name: string;
  readonly #options: HostOptions;
  /** One for each source of its tools, which nearly always all have the same. */
  readonly #stations = new Map<Source, Station>();
  /** In call order, across batches. */
  readonly #places = new Map<Claim, Place>();
  #holder?: { claim: Claim; host: Host };

  constructor(name: string, options: HostOptions) {
    this.#name = name;
    this.#options = options;
  }

  get holder(): Claim | undefined {
    return this.#holder?.claim;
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

  /** Grants the next call its host, if it can. Gives the sources of which the lane needs one more worker. */
  dispatch(): Source[] {
    for (const station of this.#stations.values()) station.tidy();
    const needed = this.#grantNext();
    return needed ? [needed] : [...this.#stations].flatMap(([source, station]) => (station.prepare() ? source : []));
  }

  /** No worker of this source can start. Gives the claims that would wait for one for ever. */
  strand(source: Source): Claim[] {
    const station = this.#stations.get(source);
    station?.giveUp();
    if (station?.hasHost) return [];
    return [...this.#places].flatMap(([claim, at]) => (at === 'waiting' && claim.tool.source === source ? claim : []));
  }

  isSetUp(tool: PlacedTool): boolean {
    return !!this.#stations.get(tool.source)?.isSetUp(tool);
  }

  async reset(): Promise<void> {
    // The stations finish their reset in the next dispatch, which an idle lane would not otherwise get.
    this.#options.onChange();
    this.#holder?.claim.interrupt();
    await Promise.all(Array.from(this.#stations.values(), (station) => station.reset()));
  }

  forget(source: Source): void {
    this.#stations.get(source)?.dispose();
    this.#stations.delete(source);
  }

  dispose(): void {
    for (const source of this.#stations.keys()) this.forget(source);
  }

  #stationOf(source: Source): Station {
    if (!this.#stations.has(source)) this.#stations.set(source, new Station(this.#name, source, this.#options));
    return this.#stations.get(source)!;
  }

  /** Gives the source of which the next call lacks a worker, if that is what it waits for. */
  #grantNext(): Source | undefined {
    const claim = this.#holder ? undefined : this.#next();
    if (!claim) return;
    const { tool } = claim;
    if (!tool.source.isCurrent(tool)) {
      claim.refuse(OUTDATED);
      return;
    }
    const station = this.#stationOf(tool.source);
    if ([...this.#stations.values()].some((each) => each.isBusyFor(tool))) return;

    const host = station.hostFor(tool);
    if (!host) return tool.source;
    // A standby that has just taken over may be in the middle of another tool's `setup`.
    if (!host.isFreeFor(tool)) return;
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
