import type { PlacedTool, Source } from './line.js';

/** Which of two sources keeps a name that both have: page tools, since a script's are known only later, or else the earlier. */
const cameFirst = (source: Source, other: Source): boolean =>
  source.isOnPage === other.isOnPage ? source.addedAt < other.addedAt : source.isOnPage;

/** Knows which tools exist for a pool or a scope and where they run, and says when that changes. */
export class Catalog {
  #parent?: Catalog;
  /** The names that it sees of its parent's tools. Absent: all. */
  readonly #visible?: ReadonlySet<string>;
  readonly #sources = new Set<Source>();
  readonly #watchers = new Set<() => void>();
  #byName?: Map<string, PlacedTool>;

  /** It does not watch its parent: its owner calls `changed` when the parent changes. */
  constructor(parent?: Catalog, visible?: readonly string[]) {
    this.#parent = parent;
    this.#visible = visible && new Set(visible);
  }

  /** False while a script has not said what it serves. */
  get isComplete(): boolean {
    for (const source of this.#sources) if (!source.tools) return false;
    return this.#parent?.isComplete ?? true;
  }

  /** Whether no script can add to what a model may call here. */
  get isListComplete(): boolean {
    if (this.isComplete) return true;
    return this.#sources.size === 0 && !!this.#visible && [...this.#visible].every((name) => this.find(name));
  }

  /** Completes the catalog. Gives the error if a script's worker does not start. */
  async load(): Promise<Error | undefined> {
    const errors = await Promise.all([this.#parent, ...this.#sources].map(async (each) => each?.load()));
    // A script may have been added meanwhile.
    return errors.find(Boolean) ?? (this.isComplete ? undefined : this.load());
  }

  /** Throws if a name is known to be taken. A script's names are known only later, so `checkNames` finds those. */
  checkFree(source: Source): void {
    const taken = [...(source.tools?.keys() ?? [])].find((name) => this.find(name));
    if (taken) throw new TypeError(`There is already a tool named ${taken}`);
  }

  add(source: Source): void {
    this.#sources.add(source);
    this.changed();
  }

  remove(source: Source): void {
    if (this.#sources.delete(source)) this.changed();
  }

  /** For a scope that has ended: it sees none of its parent's tools. */
  detach(): void {
    this.#parent = undefined;
    this.changed();
  }

  changed(): void {
    this.#byName = undefined;
    for (const watcher of this.#watchers) watcher();
  }

  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  find(name: string): PlacedTool | undefined {
    return this.#index().get(name);
  }

  all(): PlacedTool[] {
    return [...this.#index().values()];
  }

  /** The tools that a model may call. */
  list(): PlacedTool[] {
    return this.all().filter((tool) => !tool.appOnly);
  }

  /** Throws if two tools have one name. */
  checkNames(): void {
    this.#parent?.checkNames();
    const shadowed = this.#candidates().find((tool) => this.find(tool.name) !== tool);
    if (!shadowed) return;
    const { name, source } = this.find(shadowed.name)!;
    const isBoth = source.isOnPage !== shadowed.source.isOnPage;
    throw new TypeError(
      isBoth ? `${name} is both a page tool and a worker's tool` : `There are two tools named ${name}`,
    );
  }

  /** A list of names limits what a model may call. The application's own tools stay in reach. */
  #candidates(): PlacedTool[] {
    const inherited = this.#parent?.all().filter((tool) => tool.appOnly || (this.#visible?.has(tool.name) ?? true));
    const own = [...this.#sources].flatMap((source) => [...(source.tools?.values() ?? [])]);
    return [...(inherited ?? []), ...own];
  }

  #index(): Map<string, PlacedTool> {
    if (this.#byName) return this.#byName;
    this.#byName = new Map();
    for (const tool of this.#candidates()) {
      const holder = this.#byName.get(tool.name);
      if (!holder || cameFirst(tool.source, holder.source)) this.#byName.set(tool.name, tool);
    }
    return this.#byName;
  }
}
