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
}

/** Makes a snapshot only when one is asked for. Whatever has not changed in it is the same object as before. */
export class Snapshots {
  readonly #watchers = new Events<void>();
  readonly #services: Services;
  readonly #memos = new WeakMap<Call, Memo>();
  /** By key, in the order in which the calls came. Those in `#touched` may be out of date. */
  readonly #calls = new Map<number, CallSnapshot>();
  readonly #touched = new Set<Call>();
  #tools?: readonly ToolInfo[];
  #latest?: PoolSnapshot;
  #announced?: PoolSnapshot;

  constructor(services: Services) {
    this.#services = services;
    const announceSoon = coalesced(() => this.#announce());
    services.ledger.onChange = (call) => {
      // One that no snapshot has shown is forgotten as it ends, so a pool that takes none keeps nothing.
      if (call.phase === 'done' && !this.#calls.has(call.identity.key)) this.#touched.delete(call);
      else this.#touched.add(call);
      if (this.#watchers.isHeard) announceSoon();
    };
    services.catalog.watch(() => {
      this.#tools = undefined;
      if (this.#watchers.isHeard) announceSoon();
    });
  }

  get(): PoolSnapshot {
    const before = this.#latest;
    const hasChanged = [...this.#touched].filter((call) => this.#refresh(call)).length > 0;
    this.#touched.clear();
    const calls = before && !hasChanged ? before.calls : Object.freeze([...this.#calls.values()]);
    const tools = (this.#tools ??= Object.freeze(describeKnown(this.#services).map((tool) => Object.freeze(tool))));
    if (calls !== before?.calls || tools !== before.tools) this.#latest = Object.freeze({ calls, tools });
    return this.#latest!;
  }

  watch(listener: () => void): () => void {
    if (!this.#watchers.isHeard) this.#announced = this.get();
    return this.#watchers.subscribe(listener);
  }

  #announce(): void {
    if (this.get() === this.#announced) return;
    this.#announced = this.get();
    this.#watchers.emit();
    this.#watchers.deliver();
  }

  /** Says whether what is shown of the call has changed. */
  #refresh(call: Call): boolean {
    const { identity, args, progress } = call;
    if (call.phase === 'done') return this.#calls.delete(identity.key);
    const phase = call.phase === 'checking' ? 'queued' : call.phase;
    const before = this.#calls.get(identity.key);
    const memo = this.#memos.get(call);
    const hasSameArgs = memo?.args === args;
    if (hasSameArgs && memo.progress === progress && before?.phase === phase && before.name === identity.name)
      return false;

    // The application's own arguments may be huge, or moved away, so they are shown as they are and not copied.
    const shown = hasSameArgs ? before?.arguments : args.form === 'json' ? unpack(args) : args.value;
    const snapshot = { ...identity, arguments: shown, phase, ...(progress && { progress: progress.value }) };
    this.#calls.set(identity.key, Object.freeze(snapshot));
    this.#memos.set(call, { args, progress });
    return true;
  }
}
