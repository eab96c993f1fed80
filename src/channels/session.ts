import { BatchError } from '../shared/batch-error.js';
import type { ToolCall, ToolResult } from '../shared/call.js';
import { finalResult } from '../shared/run-one.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { isText } from '../shared/options.js';
import { Recent } from './recent.js';

const REMEMBERED_IDS = 2_048;
const OVERDUE = new DOMException(
  'The call outlasted the longest that the engine waits, and was stopped.',
  'TimeoutError',
);

export interface SessionOptions {
  onError(error: unknown): void;
  /** From a call's arrival to its answer, whatever its tool allows. */
  longestCallMs?: number;
}

/** The calls of one live session. Each id runs once, and is answered at most once. */
export class Session {
  readonly #pool: AnyPool;
  readonly #options: SessionOptions;
  readonly #running = new Map<string | symbol, AbortController>();
  readonly #ended = new Recent<true>(REMEMBERED_IDS);

  constructor(pool: AnyPool, options: SessionOptions) {
    this.#pool = pool;
    this.#options = options;
  }

  /** Runs a call, and gives its result to `answer` unless it is cancelled first. False if its id is not new. */
  start(call: ToolCall, answer: (result: ToolResult) => void): boolean {
    const id = isText(call.id) ? call.id : Symbol();
    if (this.#running.has(id) || this.#ended.has(id as string)) return false;
    const controller = new AbortController();
    this.#running.set(id, controller);
    this.#run(call, controller)
      .then((result) => this.#end(id) && answer(result))
      .catch(this.#options.onError);
    return true;
  }

  /** An id that has not come yet will not run when it does. */
  cancel(id: string): void {
    this.#end(id)?.abort();
  }

  cancelAll(): void {
    for (const id of this.#running.keys()) this.#end(id)?.abort();
  }

  /** Cancels a call in the pool, and still gives its result to `answer`. */
  stop(id: string): void {
    this.#running.get(id)?.abort();
  }

  stopAll(): void {
    for (const controller of this.#running.values()) controller.abort();
  }

  isRunning(id: string): boolean {
    return this.#running.has(id);
  }

  #end(id: string | symbol): AbortController | undefined {
    const controller = this.#running.get(id);
    this.#running.delete(id);
    if (typeof id === 'string') this.#ended.set(id, true);
    return controller;
  }

  async #run(call: ToolCall, controller: AbortController): Promise<ToolResult> {
    const { longestCallMs, onError } = this.#options;
    const timer = longestCallMs && setTimeout(() => controller.abort(OVERDUE), longestCallMs);
    const { signal } = controller;
    try {
      return await finalResult(this.#pool, call, { signal });
    } catch (error) {
      if (!(error instanceof BatchError)) throw error;
      if (signal.reason === OVERDUE) {
        return { callId: call.id!, name: call.name, status: 'timeout', content: OVERDUE.message };
      }
      // The engine still gets its answer, and the application hears of what escalated.
      if (error.failure) queueMicrotask(() => onError(error));
      return error.results[0]!;
    } finally {
      clearTimeout(timer);
    }
  }
}
