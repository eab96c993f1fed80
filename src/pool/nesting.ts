import type { Host } from './host.js';
import type { Line, PlacedTool } from './line.js';
import type { Task } from './task.js';

/** A ticket, as the tree of nested calls sees it. */
interface Holder {
  readonly tool: PlacedTool;
  readonly nesting: Nesting;
  readonly task?: Task;
}

/** A call's place in a tree of nested calls: who waits for whom, and what that means for workers and clocks. */
export class Nesting {
  readonly depth: number;
  readonly #owner: Holder;
  readonly #line: Line;
  readonly #parent?: Nesting;
  readonly #onChange: () => void;
  /** Its nested calls that are in a line. */
  readonly #children = new Set<Nesting>();
  readonly #resumeParent?: () => void;
  /** The nearest ancestor that holds a worker or a lane, and so keeps it from others while it waits for this call. */
  readonly #blocked?: Nesting;
  /** Of the calls whose `#blocked` this is, how many hold a worker or a lane. While none does, it gets no further. */
  #blockersWithHosts = 0;
  /** How many nested calls it waits for, in a line or with a hook. */
  #waits = 0;
  #host?: Host;

  constructor(owner: Holder, line: Line, parent: Nesting | undefined, onChange: () => void) {
    this.depth = parent ? parent.depth + 1 : 0;
    this.#owner = owner;
    this.#line = line;
    this.#parent = parent;
    this.#blocked = parent && (parent.#takesRoom ? parent : parent.#blocked);
    this.#onChange = onChange;
    this.#resumeParent = parent?.yieldWorker();
    if (parent) parent.#children.add(this);
  }

  get blocksAncestor(): boolean {
    return !!this.#blocked && this.#blocked.#blockersWithHosts === 0;
  }

  /** The call was granted a host, or gave it back. */
  setHost(host: Host | undefined): void {
    if (this.#host && this.#waits > 0) this.#host.waiters--;
    if (this.#blocked && this.#takesRoom) this.#blocked.#blockersWithHosts += Number(!!host) - Number(!!this.#host);
    this.#host = host;
  }

  leave(): void {
    this.setHost(undefined);
    if (this.#parent) this.#parent.#children.delete(this);
    this.#resumeParent?.();
  }

  /** Until the returned function is called, the call waits for a nested one, and its worker does not count as in use. */
  yieldWorker(): () => void {
    if (++this.#waits === 1 && this.#host) this.#host.waiters++;
    this.#onChange();
    return () => {
      if (--this.#waits === 0 && this.#host) this.#host.waiters--;
    };
  }

  /** Stops the clocks of the calls that this one is nested in, until the returned function is called. */
  pauseAncestors(): () => void {
    const countdowns = this.#ancestors().flatMap((ancestor) => ancestor.#owner.task?.countdown ?? []);
    for (const countdown of countdowns) countdown.pause();
    return () => countdowns.forEach((countdown) => countdown.resume());
  }

  /** Whether a child of this call would wait in `line` for ever, because the line cannot move until this call ends. */
  holdsUp(line: Line, seen = new Set<Line>()): boolean {
    const holder = (line.holder as Holder | undefined)?.nesting;
    if (!holder || seen.has(line)) return false;
    seen.add(line);
    if (holder === this || this.#ancestors().includes(holder)) return true;
    return holder.#descendants().some((waiting) => this.holdsUp(waiting.#line, seen));
  }

  /** A page tool without a lane holds nothing that another call could be waiting for. */
  get #takesRoom(): boolean {
    const { source, lane } = this.#owner.tool;
    return !source.isOnPage || lane !== undefined;
  }

  #ancestors(): Nesting[] {
    return this.#parent ? [this.#parent, ...this.#parent.#ancestors()] : [];
  }

  #descendants(): Nesting[] {
    return [...this.#children].flatMap((child) => [child, ...child.#descendants()]);
  }
}
