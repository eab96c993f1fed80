import { CancelScope } from '../shared/cancel-scope.js';

/** The calls that one running call has made. */
export class Family {
  /** Cancelling this cancels them all, and not the call that made them. */
  readonly scope: CancelScope;
  /** For a call that is not nested itself: how many calls there have been under it. */
  descendants = 0;
  readonly #unfinished = new Set<Promise<unknown>>();

  constructor(parent: CancelScope) {
    this.scope = new CancelScope(parent);
  }

  async track<Value>(child: Promise<Value>): Promise<Value> {
    this.#unfinished.add(child);
    try {
      return await child;
    } finally {
      this.#unfinished.delete(child);
    }
  }

  /** Cancels those that are left, and resolves when each has its result. */
  async end(): Promise<void> {
    this.scope.cancel();
    await Promise.all(this.#unfinished);
  }
}
