import { withResolvers, type Resolvers } from '../shared/async.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { Host, HostOptions } from './host.js';
import type { Setup, SetupOptions } from './setup.js';
import type { Client } from './task.js';

/**
 * When to try a failed `setup` again, counted from the loss of the last worker, which may still hold a file or a lock.
 * Chromium lets a killed worker run for two seconds, and a busy machine adds to that. Any other lets go at once.
 */
const RETRY_MS = { killed: [200, 2_200, 4_000], other: [200] };

/** What a station needs of the source of its tools. */
interface Supply {
  pin(tool: ToolSpec): Host | undefined;
  isCurrent(tool: ToolSpec): boolean;
}

/** A `setup` that the lane has needed, and so runs again on each new host. */
interface Need {
  tool: ToolSpec;
  app: unknown;
  graceMs: number;
}

/** The life of a lane's state: the host that holds it, the standby, and what outlasts them both. */
export class Station {
  readonly #lane: string;
  readonly #source: Supply;
  readonly #options: HostOptions;
  readonly #needs = new Map<string | undefined, Need>();
  /** What the ready-made tools have committed, by `setup`. */
  #kept = new Map<string | undefined, Map<string, unknown>>();
  #host?: Host;
  #standby?: Host;
  /** Whether a call has run on the host, and left state that only the host has. */
  #isDirty = false;
  #wasReset = false;
  /** Each use earns one restart and each host one standby, so a worker that keeps dying is not replaced for ever. */
  #restart: 'no' | 'earned' | 'due' = 'no';
  #isStandbyDue = true;
  #retryTimes: number[] = [];
  /** While either is set, no call starts. */
  #isWaitingToRetry = false;
  #dropping?: Resolvers<void>;

  constructor(lane: string, source: Supply, options: HostOptions) {
    this.#lane = lane;
    this.#source = source;
    this.#options = options;
  }

  get hasHost(): boolean {
    return !!this.#host && !this.#host.endReason;
  }

  /** Whether a call must wait, for a reason that one more worker would not remove. */
  isBusyFor(tool: ToolSpec): boolean {
    return this.#isWaitingToRetry || !!this.#dropping || (!!this.#host && !this.#host.isFreeFor(tool));
  }

  isSetUp(tool: ToolSpec): boolean {
    return this.hasHost && !this.#dropping && (!tool.setupKey || this.#host!.setupOf(tool)?.status === 'done');
  }

  /** The host for a call, unless a worker has to start first. */
  hostFor(tool: ToolSpec): Host | undefined {
    if (this.#host && !this.#host.serves(tool)) this.#lose();
    this.#host ??= this.#adopt(tool);
    if (this.#host) this.#restart = 'earned';
    return this.#host;
  }

  /** Starts a `setup` that a call needs. It keeps the `app` that it first ran with, until it fails or is reset. */
  setUp(host: Host, tool: ToolSpec, { app, client }: SetupOptions): Setup {
    const need = this.#needs.get(tool.setupKey) ?? { tool, app, graceMs: client.graceMs };
    this.#needs.set(tool.setupKey, need);
    return this.#startSetup(host, need, client);
  }

  keptFor({ setupKey }: ToolSpec): Map<string, unknown> {
    if (!this.#kept.has(setupKey)) this.#kept.set(setupKey, new Map());
    return this.#kept.get(setupKey)!;
  }

  /** A call starts. Says whether state was lost that the model has not been told of. */
  noteRun(tool: ToolSpec): boolean {
    this.#isDirty ||= !tool.isDurable;
    return this.#wasReset && !tool.isDurable;
  }

  noteResetTold(): void {
    this.#wasReset = false;
  }

  /** Drops all state, once what is running has stopped. */
  reset(): Promise<void> {
    this.#dropping ??= withResolvers();
    this.#needs.clear();
    this.#dismissStandby();
    this.#host?.stopSetups();
    return this.#dropping.promise;
  }

  /** Catches up with what has happened to the hosts. */
  tidy(): void {
    if (this.#standby?.endReason) this.#standby = undefined;
    if (this.#host?.endReason || (this.#dropping && this.#host?.isIdle)) this.#lose();
    if (this.#dropping && !this.#host) {
      this.#kept = new Map();
      this.#dropping.resolve();
      this.#dropping = undefined;
    }
    for (const [key, { tool }] of this.#needs) if (!this.#source.isCurrent(tool)) this.#needs.delete(key);
  }

  /** Sets up what no call is waiting for yet. Says whether that takes a worker which is not there. */
  prepare(): boolean {
    const [first] = this.#needs.values();
    if (!first || this.#isWaitingToRetry) return false;
    if (!this.#host) {
      if (this.#restart !== 'due') return false;
      this.#host = this.#adopt(first.tool);
      if (!this.#host) return true;
      this.#restart = 'no';
    }
    if (!this.#continueSetups(this.#host)) return false;

    if (
      this.#isStandbyDue &&
      this.#host.id !== undefined &&
      [...this.#needs.values()].some(({ tool }) => tool.standby)
    ) {
      this.#standby = this.#pin(first.tool);
      if (!this.#standby) return true;
      this.#isStandbyDue = false;
    }
    if (this.#standby) this.#continueSetups(this.#standby);
    return false;
  }

  dispose(): void {
    this.#needs.clear();
    this.#host?.dispose();
    this.#standby?.dispose();
    this.#dropping?.resolve();
  }

  /** No worker can start, so nothing more is tried until a call asks. */
  giveUp(): void {
    if (this.#restart === 'due') this.#restart = 'no';
    this.#isStandbyDue = false;
  }

  #pin(tool: ToolSpec): Host | undefined {
    const host = this.#source.pin(tool);
    if (host) host.lane = this.#lane;
    return host;
  }

  #adopt(tool: ToolSpec): Host | undefined {
    if (!this.#standby?.serves(tool)) this.#dismissStandby();
    const host = this.#standby ?? this.#pin(tool);
    this.#standby = undefined;
    this.#isStandbyDue = true;
    return host;
  }

  #dismissStandby(): void {
    this.#standby?.end('retired');
    this.#standby = undefined;
  }

  #lose(): void {
    const host = this.#host!;
    host.end('retired');
    const now = this.#options.clock.now();
    const times = RETRY_MS[host.endReason === 'killed' ? 'killed' : 'other'].map((ms) => now + ms);
    // A worker that was killed before this one may outlast it.
    this.#retryTimes = [...times, ...this.#retryTimes.filter((time) => time > times.at(-1)!)];
    this.#wasReset ||= this.#isDirty;
    this.#isDirty = false;
    this.#restart = this.#restart === 'earned' ? 'due' : 'no';
    this.#host = undefined;
  }

  /** Starts the next `setup` that the host lacks, if it is idle. True once it has them all. */
  #continueSetups(host: Host): boolean {
    const lacking = [...this.#needs.values()].find(({ tool }) => host.setupOf(tool)?.status !== 'done');
    if (lacking && host.isIdle && !host.setupOf(lacking.tool)) {
      this.#startSetup(host, lacking, {
        key: 0,
        graceMs: lacking.graceMs,
        onLateFailure: (failed) => host.reportStray(failed),
      });
    }
    return !lacking;
  }

  #startSetup(host: Host, need: Need, client: Client): Setup {
    const { tool, app } = need;
    const wasReset = (): boolean => this.#needs.get(tool.setupKey) !== need;
    const shouldRetry = (): boolean => wasReset() || this.#onSetupFailed(host, tool);
    return host.setUp(tool, { app, client, kept: this.keptFor(tool), shouldRetry });
  }

  /** Says whether the `setup` will be tried again. One that will not is forgotten until a call needs it. */
  #onSetupFailed(host: Host, tool: ToolSpec): boolean {
    const { clock, onChange } = this.#options;
    if (host === this.#standby) this.#dismissStandby();
    if (host !== this.#host) return false;

    const retryAt = this.#retryTimes.find((time) => time > clock.now());
    // Not one that hung, or closed its worker.
    const hasThrown = host.id !== undefined && host.isFreeFor(tool) && !host.endReason;
    if (retryAt === undefined || !hasThrown) {
      this.#needs.delete(tool.setupKey);
      return false;
    }
    // In a new worker if that loses nothing: libraries remember a failed start, and half a start may hold files itself.
    if (!this.#isDirty) {
      host.end('retired');
      this.#host = undefined;
      this.#restart = 'due';
    }
    this.#isWaitingToRetry = true;
    clock.after(retryAt - clock.now(), () => {
      this.#isWaitingToRetry = false;
      onChange();
    });
    return true;
  }
}
