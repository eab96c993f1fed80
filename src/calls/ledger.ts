import { coalesced } from '../shared/async.js';
import type { CallIdentity, ToolResult } from '../shared/call.js';
import type { CancelScope } from '../shared/cancel-scope.js';
import type { CallEvent, CallNews, PoolEvent, WorkerEvent } from '../shared/events.js';
import type { PoolStats } from '../shared/tool-pool.js';

/** Where a call goes next. `checking` is validation and input guardrails, `reviewing` the hooks after the tool. */
export type Step =
  | { phase: 'queued' | 'checking' | 'awaiting_approval' | 'setting_up' | 'reviewing' }
  | { phase: 'running'; worker: number | undefined }
  | { phase: 'done'; result: ToolResult };

export type Phase = Step['phase'];

/** A call, as the ledger sees it. */
export interface Entry {
  readonly identity: CallIdentity;
  readonly batch: number;
  readonly index: number;
  readonly scope: CancelScope;
  phase: Phase;
}

const COUNTED_AS = {
  queued: 'queued',
  setting_up: 'queued',
  checking: 'deciding',
  awaiting_approval: 'deciding',
  running: 'running',
  reviewing: 'reviewing',
} as const;

const eventTypeOf = ({ status }: ToolResult): 'finished' | 'deferred' | 'failed' =>
  status === 'ok' ? 'finished' : status === 'pending' ? 'deferred' : 'failed';

/** Knows every call that has no result yet. A call's events and the pool's counts all follow from `move`. */
export class Ledger {
  readonly counts: PoolStats['calls'] = { queued: 0, deciding: 0, running: 0, reviewing: 0 };
  readonly #entries = new Map<number, Entry>();
  readonly #listeners = new Set<(event: PoolEvent) => void>();
  readonly #undelivered: PoolEvent[] = [];
  // Between the pool's steps, never inside one, so that a listener may call the pool.
  readonly #deliverSoon = coalesced(() => this.deliver());
  #isDelivering = false;
  #lastKey = 0;
  #lastBatch = 0;

  nextKey(): number {
    return ++this.#lastKey;
  }

  nextBatch(): number {
    return ++this.#lastBatch;
  }

  find(key: number): Entry | undefined {
    return this.#entries.get(key);
  }

  add(entry: Entry, args: unknown): void {
    this.#entries.set(entry.identity.key, entry);
    this.counts.queued++;
    this.tell(entry, { type: 'queued', arguments: args });
  }

  move(entry: Entry, step: Step): void {
    if (entry.phase === 'done') return;
    this.counts[COUNTED_AS[entry.phase]]--;
    entry.phase = step.phase;
    if (step.phase === 'done') {
      this.#entries.delete(entry.identity.key);
      return this.tell(entry, { type: eventTypeOf(step.result), result: step.result });
    }
    this.counts[COUNTED_AS[step.phase]]++;
    if (step.phase === 'running') this.tell(entry, { type: 'started', worker: step.worker });
  }

  tell({ identity, batch, index }: Entry, news: CallNews): void {
    if (this.#listeners.size > 0) this.emit({ ...news, ...identity, batch, index });
  }

  emit(event: CallEvent | WorkerEvent): void {
    if (this.#listeners.size === 0) return;
    this.#undelivered.push({ ...event, time: performance.timeOrigin + performance.now() });
    this.#deliverSoon();
  }

  subscribe(listener: (event: PoolEvent) => void): () => void {
    // Wrapped, so that subscribing one function twice gives two subscriptions.
    const subscription: typeof listener = (event) => listener(event);
    this.#listeners.add(subscription);
    return () => void this.#listeners.delete(subscription);
  }

  deliver(): void {
    if (this.#isDelivering) return;
    this.#isDelivering = true;
    for (const event of this.#undelivered) {
      for (const listener of this.#listeners) {
        try {
          listener(event);
        } catch (error) {
          console.error(error);
        }
      }
    }
    this.#undelivered.length = 0;
    this.#isDelivering = false;
  }
}
