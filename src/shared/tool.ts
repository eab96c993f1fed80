import type { Lane, SetupContext } from './lane.js';
import type { ObjectSchema, Schema } from './schema.js';

export const DEFAULT_TIMEOUT_MS = 30_000;

/** What `run` gets beside its arguments. Safe to destructure. */
export interface ToolContext<State = unknown> {
  /** The id that this call is answered under. */
  callId: string;
  /** Aborts when the call is cancelled or times out. A busy loop never sees that: use `checkpoint`. */
  signal: AbortSignal;
  /** Throws once the call is cancelled, even in a busy loop, so that the worker need not be killed. */
  checkpoint: () => void;
  /** Sends a `progress` event. Past 20 a second, only the latest value is kept. */
  progress: (value: unknown) => void;
  /** Calls another tool, under this call's policy. Resolves to the value that it returned, and throws as `pool.call` does. */
  call: <Value = unknown>(name: string, args?: unknown, options?: { timeoutMs?: number }) => Promise<Value>;
  /** What the page passed as `app`. */
  app: unknown;
  /** What the tool's or its lane's `setup` gave in this worker. */
  state: State;
}

export interface Tool<Input = unknown, Args = Input, Value = unknown, State = unknown> {
  /** For the model. */
  description: string;
  /** A Standard Schema. It types and validates the arguments, and gives the declared JSON Schema. Default: any object. */
  input?: Schema<Input, Args>;
  /** Slow start-up. Runs once per worker before this tool's first call there, under `startTimeoutMs`. */
  setup?(context: SetupContext): State | Promise<State>;
  run(args: Args, context: ToolContext<State>): Value;
  /** Running time allowed. The batch's value comes first, then this, then the pool's. `Infinity` turns it off. */
  timeoutMs?: number;
  /** From the signal to the kill. Default: the pool's. */
  cancelGraceMs?: number;
  /** How many calls of this tool may share one worker, and be lost with it. Default 1. */
  concurrency?: number;
  /** Tools that name one lane run on one pinned worker, one at a time, in call order. */
  lane?: string | Lane<State>;
  /** No side effects, so it may start while the model is still streaming. */
  readOnly?: boolean;
  /** For `pool.call` and `context.call` alone: `tools()` does not list it, and to a model it is unknown. */
  appOnly?: boolean;
  /** Whether `approve` is asked first. A function decides per call, where the tool runs. */
  needsApproval?: boolean | { decide(args: Args): boolean }['decide'];
  /** Whether an error or timeout of this tool ends its batch. The batch's value comes first, the pool's last. */
  failFast?: boolean;
}

export type Tools = Record<string, Tool>;

/** A tool as `pool.tools()` lists it and a format declares it. */
export interface ToolInfo {
  name: string;
  description: string;
  inputSchema: ObjectSchema;
  /** The tool's own, or else the pool's. */
  timeoutMs: number;
  readOnly: boolean;
  /** True if any of its calls may need approval. */
  needsApproval: boolean;
  concurrency: number;
  lane?: string;
  failFast?: boolean;
}

/** Infers the types of a tool's arguments, state and value. */
export function defineTool<Input = Record<string, unknown>, Args = Input, Value = unknown, State = undefined>(
  tool: Tool<Input, Args, Value, State>,
): Tool<Input, Args, Value, State> {
  return tool;
}
