import type { Approval, CallIdentity, Policy, RunOptions, ToolCall, ToolResult } from './call.js';
import type { PoolEvent } from './events.js';
import type { Lane } from './lane.js';
import type { Tool, ToolInfo, Tools } from './tool.js';

export interface MoreTools {
  /** Makes one worker, whose script calls `serveTools`. */
  worker?: () => Worker;
  /** Tools that need the DOM. They run on the page, under the same rules except the kill. */
  pageTools?: Tools;
}

/** What a pool sets for its calls, and a scope may set otherwise. */
interface CallDefaults extends Policy {
  /** Running time allowed to a call: not queueing, start-up, approval or guardrails. Default 30,000. */
  timeoutMs?: number;
  /** From the signal to `terminate()`. 0 kills at once. Default 250. */
  cancelGraceMs?: number;
  /** Longest `content`, marker included. Default 50,000. */
  maxOutputChars?: number;
  /** Reaches every tool as `context.app`. It is cloned for each call, and appears in no result or event. */
  app?: unknown;
  /** The default of every `run`. */
  sequential?: boolean;
  /** Disposes the pool or scope when it aborts. */
  signal?: AbortSignal;
}

export interface PoolOptions extends MoreTools, CallDefaults {
  /** Workers running calls at once, lanes aside. One warm spare is kept beyond them. Default: cores, within 4 to 8. */
  maxWorkers?: number;
  /** For a worker to call `serveTools`, and for a `setup`. Default 30,000. */
  startTimeoutMs?: number;
}

export interface ScopeOptions extends CallDefaults {
  /** What its events and hooks carry as `scope`. Default: one is made up. */
  name?: string;
  /** The names of the pool's tools that it sees, beside the `appOnly` ones. Default: all. */
  tools?: readonly string[];
  /** The lanes whose state it shares with the pool. It has its own in every other. */
  sharedLanes?: readonly string[];
}

/** A call that has no result yet. */
export interface CallSnapshot extends Readonly<CallIdentity> {
  /** As sent, or once they have been, as repaired and validated. */
  readonly arguments: unknown;
  readonly phase: 'queued' | 'awaiting_approval' | 'setting_up' | 'running' | 'reviewing';
  /** The latest value, if it has sent one. */
  readonly progress?: unknown;
}

export interface PoolSnapshot {
  /** In the order in which they came. */
  readonly calls: readonly CallSnapshot[];
  /** Those that are known by now. A script's are once `tools()` or a call has needed them. */
  readonly tools: readonly ToolInfo[];
}

export interface CallOptions extends Pick<RunOptions, 'signal' | 'timeoutMs' | 'cancelGraceMs' | 'app'> {
  /** Buffers in the arguments to move to the worker instead of copying them. */
  transfer?: Transferable[];
}

export interface PoolStats {
  workers: { starting: number; idle: number; busy: number; stopping: number };
  /** Calls that have no result yet. `deciding` and `reviewing` ones are with a hook, before or after the tool. */
  calls: { queued: number; deciding: number; running: number; reviewing: number };
}

type InputOf<Defined> = Defined extends Tool<infer Input, infer _Args, infer _Value, infer _State> ? Input : never;
type CallRest<Input> = {} extends Input ? [args?: Input, options?: CallOptions] : [args: Input, options?: CallOptions];

/** `Symbol.dispose`, for programs whose `lib` has it. */
type DisposeKey = typeof Symbol extends { dispose: infer Key extends symbol } ? Key : never;

export type ToolPool<Served extends Tools = Tools> = {
  scope(options?: ScopeOptions): ToolPool<Served>;
} & AnyPool & {
    /** The application's own call. Resolves to the returned value itself, throws on failure, and skips the policy. */
    call<Name extends keyof Served & string>(
      name: Name,
      ...rest: CallRest<InputOf<Served[Name]>>
    ): Promise<Awaited<ReturnType<Served[Name]['run']>>>;
  } & { [Key in DisposeKey]: () => void };

/** The part of a pool that does not depend on its tools' types. */
export interface AnyPool {
  /** Runs a model's calls. Resolves to one result per call, in call order. */
  run(calls: Iterable<ToolCall> | AsyncIterable<ToolCall>, options?: RunOptions): Promise<ToolResult[]>;
  /** What to declare to the model. Rejects, with the cause, if no worker starts. */
  tools(): Promise<ToolInfo[]>;
  /** Cancels one call, by the key in its events and hooks. Its batch goes on. False if it had already ended. */
  cancel(key: number): boolean;
  /** Answers a call that is `awaiting_approval`. False if it no longer is. */
  decide(key: number, approval: Approval): boolean;
  /** Gives the function that removes these tools again, which cancels their calls. A scope's are its alone. */
  add(tools: MoreTools): () => void;
  /** A view of the pool for one chat or sub-agent, with its own policy, `always` answers, lane state and events. */
  scope(options?: ScopeOptions): AnyPool;
  /** Immutable, and the same object until something changes. */
  snapshot(): PoolSnapshot;
  /** Hears that the snapshot has changed. Returns the function that stops it. */
  watch(listener: () => void): () => void;
  /** Resolves when the lane is set up, with the pool's `app`. Rejects with the cause if it cannot be. */
  warm(lane: string | Lane): Promise<void>;
  /** Cancels the lane's running call, and resolves when its state is gone. Waiting calls run on the new state. */
  reset(lane: string | Lane): Promise<void>;
  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: PoolEvent) => void): () => void;
  stats(): PoolStats;
  /** Aborts every batch and ends every worker. A scope ends only what is its own. */
  dispose(): void;
}
