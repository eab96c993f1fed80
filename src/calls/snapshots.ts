import { coalesced } from '../shared/async.js';
import { unpack, type PackedArgs } from '../shared/protocol.js';
import type { CallSnapshot, PoolSnapshot } from '../shared/tool-pool.js';
import type { ToolInfo } from '../shared/tool.js';
import type { Call, Services } from './call.js';
import { Events } from './events.js';
import { describeKnown } from './tool-info.js';

/** What a call's snapshot was made from. */
interface Memo {
  args: PackedArgs;
  progress: Call['progress'];
  snapshot: CallSnapshot;
}

const isSame = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, index) => item === b[index]);

/** Makes a snapshot only when one is asked for. Whatever has not changed in it is the same object as before. */
export class Snapshots {
  readonly watchers = new Events<void>();
  readonly #services: Services;
  readonly #memos = new WeakMap<Call, Memo>();
  #tools?: readonly ToolInfo[];
  #latest?: PoolSnapshot;
  #announced?: PoolSnapshot;
  #isStale = true;

  constructor(services: Services) {
    this.#services = services;
    const announceSoon = coalesced(() => this.#announce());
    const touch = (): void => {
      this.#isStale = true;
      if (this.watchers.isHeard) announceSoon();
    };
    services.ledger.onChange = touch;
    services.catalog.watch(() => {
      this.#tools = undefined;
      touch();
    });
  }

  get(): PoolSnapshot {
    if (!this.#isStale) return this.#latest!;
    this.#isStale = false;
    const before = this.#latest;
    const tools = (this.#tools ??= Object.freeze(describeKnown(this.#services).map((tool) => Object.freeze(tool))));
    const now = Array.from(this.#services.ledger.calls.values(), (call) => this.#snapshotOf(call));
    const calls = before && isSame(before.calls, now) ? before.calls : Object.freeze(now);
    if (calls !== before?.calls || tools !== before.tools) this.#latest = Object.freeze({ calls, tools });
    return this.#latest!;
  }

  watch(listener: () => void): () => void {
    if (!this.watchers.isHeard) this.#announced = this.get();
    return this.watchers.subscribe(listener);
  }

  #announce(): void {
    if (this.get() === this.#announced) return;
    this.#announced = this.get();
    this.watchers.emit();
    this.watchers.deliver();
  }

  #snapshotOf(call: Call): CallSnapshot {
    const { identity, args, progress } = call;
    const phase = (call.phase === 'checking' ? 'queued' : call.phase) as CallSnapshot['phase'];
    const memo = this.#memos.get(call);
    const hasSameArgs = memo?.args === args;
    if (
      hasSameArgs &&
      memo.progress === progress &&
      memo.snapshot.phase === phase &&
      memo.snapshot.name === identity.name
    ) {
      return memo.snapshot;
    }
    // The application's own arguments may be huge, or moved away, so they are shown as they are and not copied.
    const shown = hasSameArgs ? memo.snapshot.arguments : args.form === 'json' ? unpack(args) : args.value;
    const snapshot = Object.freeze({
      ...identity,
      arguments: shown,
      phase,
      ...(progress && { progress: progress.value }),
    });
    this.#memos.set(call, { args, progress, snapshot });
    return snapshot;
  }
}
