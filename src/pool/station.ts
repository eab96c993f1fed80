import { withResolvers, type Resolvers } from '../shared/async.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { Host, HostOptions } from './host.js';
import { Retries } from './retries.js';
import type { Setup, SetupOptions } from './setup.js';
import { NO_CALL, type Client } from './task.js';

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

/**
 * Whether a lost host is replaced before a call asks for one. Each call earns one such restart, so a worker that keeps
 * dying is not replaced for ever: `none` → a call gets the host → `earned` → the host is lost → `due` → `none`.
 */
type Restart = 'none' | 'earned' | 'due';

/** The life of a lane's state: the host that holds it, the standby, and what outlasts them both. */
export class Station {
  readonly #lane: string;
  readonly #source: Supply;
  readonly #retries: Retries;
  /** By `setupKey`. */
  readonly #needs = new Map<string | undefined, Need>();
  /** What the ready-made tools have committed, by `setup`. */
  #kept = new Map<string | undefined, Map<string, unknown>>();
  #host?: Host;
  #restart: Restart = 'none';
  #standby?: Host;
  /** Each host gets one standby, so one that fails is not replaced for ever. */
  #isStandbyDue = true;
  /** Whether a call has run on the host, and left state that only the host has. */
  #hasUsedState = false;
  /** Whether such state was lost, and no result has told the model yet. */
  #hasUntoldLoss = false;
  /** From a `reset` until the host has gone. */
  #resetting?: Resolvers<void>;

  constructor(lane: string, source: Supply, options: HostOptions) {
    this.#lane = lane;
    this.#source = source;
    this.#retries = new Retries(options);
  }

  get hasHost(): boolean {
    return !!this.#host && !this.#host.endReason;
  }

  /** Whether a call must wait, for a reason that one more worker would not remove. */
  isBusyFor(tool: ToolSpec): boolean {
    return this.#retries.isWaiting || !!this.#resetting || (!!this.#host && !this.#host.isFreeFor(tool));
  }

  isSetUp(tool: ToolSpec): boolean {
    return this.hasHost && !this.#resetting && (!tool.setupKey || this.#host!.setupOf(tool)?.status === 'done');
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
    this.#hasUsedState ||= !tool.isDurable;
    return this.#hasUntoldLoss && !tool.isDurable;
  }

  noteResetTold(): void {
    this.#hasUntoldLoss = false;
  }

  /** Drops all state, once what is running has stopped. */
  reset(): Promise<void> {
    this.#resetting ??= withResolvers();
    this.#needs.clear();
    this.#dismissStandby();
    this.#host?.stopSetups();
    return this.#resetting.promise;
  }

  /** Catches up with what has happened to the hosts. */
  tidy(): void {
    if (this.#standby?.endReason) this.#standby = undefined;
    if (this.#host?.endReason || (this.#resetting && this.#host?.isIdle)) this.#lose();
    if (this.#resetting && !this.#host) {
      this.#kept = new Map();
      this.#resetting.resolve();
      this.#resetting = undefined;
    }
    for (const [key, { tool }] of this.#needs) if (!this.#source.isCurrent(tool)) this.#needs.delete(key);
  }

  /** Sets up what no call is waiting for yet. Says whether that takes a worker which is not there. */
  prepare(): boolean {
    const [first] = this.#needs.values();
    if (!first || this.#retries.isWaiting) return false;
    if (!this.#host) {
      if (this.#restart !== 'due') return false;
      this.#host = this.#adopt(first.tool);
      if (!this.#host) return true;
      this.#restart = 'none';
    }
    return this.#continueSetups(this.#host) && this.#prepareStandby(this.#host, first.tool);
  }

  dispose(): void {
    this.#needs.clear();
    this.#host?.dispose();
    this.#standby?.dispose();
    this.#resetting?.resolve();
  }

  /** No worker can start, so nothing more is tried until a call asks. */
  giveUp(): void {
    if (this.#restart === 'due') this.#restart = 'none';
    this.#isStandbyDue = false;
  }

  #pin(tool: ToolSpec): Host | undefined {
    const host = this.#source.pin(tool);
    if (host) host.lane = this.#lane;
    return host;
  }

  /** The next host: the standby, or else a free worker. */
  #adopt(tool: ToolSpec): Host | undefined {
    if (!this.#standby?.serves(tool)) this.#dismissStandby();
    const host = this.#standby ?? this.#pin(tool);
    this.#standby = undefined;
    this.#isStandbyDue = true;
    return host;
  }

  /** Says whether the standby takes a worker which is not there. */
  #prepareStandby(host: Host, tool: ToolSpec): boolean {
    if (this.#isStandbyDue && host.isWorker && [...this.#needs.values()].some((need) => need.tool.standby)) {
      this.#standby = this.#pin(tool);
      if (!this.#standby) return true;
      this.#isStandbyDue = false;
    }
    if (this.#standby) this.#continueSetups(this.#standby);
    return false;
  }

  #dismissStandby(): void {
    this.#standby?.end('retired');
    this.#standby = undefined;
  }

  #lose(): void {
    const host = this.#host!;
    host.end('retired');
    this.#retries.noteLoss(host.endReason);
    this.#hasUntoldLoss ||= this.#hasUsedState;
    this.#hasUsedState = false;
    this.#restart = this.#restart === 'earned' ? 'due' : 'none';
    this.#host = undefined;
  }

  /** Starts the next `setup` that the host lacks, if it is idle. True once it has them all. */
  #continueSetups(host: Host): boolean {
    const lacking = [...this.#needs.values()].find(({ tool }) => host.setupOf(tool)?.status !== 'done');
    if (lacking && host.isIdle && !host.setupOf(lacking.tool)) {
      this.#startSetup(host, lacking, {
        key: NO_CALL,
        graceMs: lacking.graceMs,
        onLateFailure: (failed) => host.reportStray(failed),
      });
    }
    return !lacking;
  }

  #startSetup(host: Host, need: Need, client: Client): Setup {
    const { tool, app } = need;
    // A `setup` that a reset has stopped did not fail: the calls that waited for it start a new one.
    const wasDropped = (): boolean => this.#needs.get(tool.setupKey) !== need;
    const shouldRetry = (): boolean => wasDropped() || this.#onSetupFailed(host, tool);
    return host.setUp(tool, { app, client, kept: this.keptFor(tool), shouldRetry });
  }

  /** Says whether the `setup` will be tried again. One that will not is forgotten until a call needs it. */
  #onSetupFailed(host: Host, tool: ToolSpec): boolean {
    if (host === this.#standby) this.#dismissStandby();
    if (host !== this.#host) return false;

    // Only a worker's `setup` that threw is tried again: not one that hung, or closed its worker.
    const hasThrown = host.isWorker && host.isFreeFor(tool) && !host.endReason;
    if (!hasThrown || !this.#retries.schedule()) {
      this.#needs.delete(tool.setupKey);
      return false;
    }
    // In a new worker if that loses nothing: libraries remember a failed start, and half a start may hold files itself.
    if (!this.#hasUsedState) {
      host.end('retired');
      this.#host = undefined;
      this.#restart = 'due';
    }
    return true;
  }
}
