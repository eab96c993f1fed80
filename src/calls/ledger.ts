import type { CallIdentity, ToolResult } from '../shared/call.js';
import type { CallEvent, CallNews, PoolEvent, WorkerEvent } from '../shared/events.js';
import type { PoolStats } from '../shared/tool-pool.js';
import { Events } from './events.js';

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

/**
 * Knows every call of a pool or a scope that has no result yet. Events, counts and snapshots all follow from `move`.
 * A scope's calls are in its pool's ledger too.
 */
export class Ledger<Call extends Entry> {
  readonly calls = new Map<number, Call>();
  readonly counts: PoolStats['calls'] = { queued: 0, deciding: 0, running: 0, reviewing: 0 };
  readonly events = new Events<PoolEvent>();
  /** The pool's ledger, which may be this one. */
  readonly root: Ledger<Call>;
  /** Hears that a call has changed. */
  onChange?: (call: Call) => void;
  /** This one, and each that encloses it. */
  readonly #books: Ledger<Call>[];
  #lastKey = 0;
  #lastBatch = 0;

  constructor(parent?: Ledger<Call>) {
    this.root = parent?.root ?? this;
    this.#books = parent ? [this, ...parent.#books] : [this];
  }

  nextKey(): number {
    return ++this.root.#lastKey;
  }

  nextBatch(): number {
    return ++this.root.#lastBatch;
  }

  add(call: Call, args: unknown): void {
    for (const { calls, counts } of this.#books) {
      calls.set(call.identity.key, call);
      counts.queued++;
    }
    this.touch(call);
    this.tell(call, { type: 'queued', arguments: args });
  }

  move(call: Call, step: Step): void {
    if (call.phase === 'done') return;
    for (const { calls, counts } of this.#books) {
      counts[COUNTED_AS[call.phase]]--;
      if (step.phase === 'done') calls.delete(call.identity.key);
      else counts[COUNTED_AS[step.phase]]++;
    }
    call.phase = step.phase;
    this.touch(call);
    if (step.phase === 'running') this.tell(call, { type: 'started', worker: step.worker });
    if (step.phase === 'done') this.tell(call, { type: eventTypeOf(step.result), result: step.result });
  }

  /** Something that a snapshot shows of a call has changed. */
  touch(call: Call): void {
    for (const book of this.#books) book.onChange?.(call);
  }

  tell({ identity, batch, index }: Call, news: CallNews): void {
    if (this.#books.some(({ events }) => events.isHeard)) this.emit({ ...news, ...identity, batch, index });
  }

  emit(event: CallEvent | WorkerEvent): void {
    const time = performance.timeOrigin + performance.now();
    for (const { events } of this.#books) if (events.isHeard) events.emit({ ...event, time });
  }

  /** Delivers now what would otherwise be delivered in a microtask. */
  deliver(): void {
    for (const { events } of this.#books) events.deliver();
  }
}
