/** What a cancelled scope throws, to unwind the function that runs under it. */
export const INTERRUPTED = Symbol('interrupted');

/**
 * The lifetime of a piece of work: a pool, a batch or a call. Cancelling a scope cancels those under it, all before
 * any of their functions resumes. An `AbortController` for each would be a large part of a call's cost.
 */
export class CancelScope {
  /** What `cancel` was given, here or above. */
  reason: unknown;
  readonly #parent?: CancelScope;
  readonly #signal?: AbortSignal;
  readonly #listeners = new Set<() => void>();
  readonly #followParent = (): boolean => this.cancel(this.#parent!.reason);
  readonly #followSignal = (): boolean => this.cancel(this.#signal!.reason);
  #state: 'open' | 'cancelled' | 'closed' = 'open';
  #controller?: AbortController;

  /** The scope is cancelled with its `parent`, and when `signal` aborts. */
  constructor(parent?: CancelScope, signal?: AbortSignal) {
    this.#parent = parent;
    this.#signal = signal;
    signal?.addEventListener('abort', this.#followSignal);
    parent?.onCancel(this.#followParent);
    if (signal?.aborted) this.#followSignal();
  }

  get isCancelled(): boolean {
    this.#catchUpWithSignals();
    return this.#state === 'cancelled';
  }

  /** Neither cancelled nor closed. */
  get isOpen(): boolean {
    return !this.isCancelled && this.#state === 'open';
  }

  /** For the application's code. It aborts a microtask later, so that its listeners never run inside a cancel. */
  get signal(): AbortSignal {
    if (this.#controller) return this.#controller.signal;
    const controller = (this.#controller = new AbortController());
    this.onCancel(() => queueMicrotask(() => controller.abort()));
    return controller.signal;
  }

  /** False if the scope had already ended. */
  cancel(reason?: unknown): boolean {
    if (this.#state !== 'open') return false;
    this.reason = reason;
    this.#end('cancelled');
    for (const listener of this.#listeners) listener();
    this.#listeners.clear();
    return true;
  }

  /** The work is over, and can no longer be cancelled. */
  close(): void {
    if (this.#state === 'open') this.#end('closed');
  }

  /** Calls `listener` when the scope is cancelled, or now if it has been. */
  onCancel(listener: () => void): void {
    if (this.#state === 'cancelled') listener();
    else this.#listeners.add(listener);
  }

  throwIfCancelled(): void {
    if (this.isCancelled) throw INTERRUPTED;
  }

  /** Settles as `promise` does, unless the scope is cancelled first. */
  async wait<Value>(promise: Promise<Value>): Promise<Value> {
    let interrupt!: () => void;
    try {
      return await new Promise<Value>((resolve, reject) => {
        interrupt = () => reject(INTERRUPTED);
        promise.then(resolve, reject);
        this.onCancel(interrupt);
      });
    } finally {
      this.#listeners.delete(interrupt);
    }
  }

  /** A signal tells its listeners one by one, and other work may run before this scope's, or its parent's, is told. */
  #catchUpWithSignals(): void {
    if (this.#state !== 'open') return;
    if (this.#parent) this.#parent.#catchUpWithSignals();
    if (this.#signal?.aborted) this.#followSignal();
  }

  #end(state: 'cancelled' | 'closed'): void {
    this.#state = state;
    this.#signal?.removeEventListener('abort', this.#followSignal);
    if (this.#parent) this.#parent.#listeners.delete(this.#followParent);
  }
}
