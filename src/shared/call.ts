import type { ToolError } from './errors.js';
import type { ToolImage } from './output.js';

/** A call as a model made it. */
export interface ToolCall {
  id?: string | null;
  name: string;
  /** The group that the model called it in. A tool named for both, such as `crm_find`, comes before one named `find`. */
  namespace?: string | null;
  /** JSON text or an object. Absent or blank means `{}`. */
  arguments?: string | object | null;
  /** The model was cut off, so this call is never run. */
  incomplete?: boolean;
}

export type Status = 'ok' | 'error' | 'timeout' | 'cancelled' | 'rejected' | 'pending';

/** The one answer to a call. Plain JSON. */
export interface ToolResult {
  /** The id to answer with: never blank, and unique in its batch. */
  callId: string;
  /** The id that the provider sent, if it sent one. */
  providerCallId?: string;
  /** The real tool's name, if there is one. */
  name: string;
  status: Status;
  /** For the model. Blank only while `pending`. */
  content: string;
  images?: ToolImage[];
  data?: unknown;
  /** For the application. `JSON.stringify` leaves them out. */
  files?: File[];
  /** On the first result of a lane after its state was lost. */
  reset?: true;
  /** For the application. The model is not sent the name, stack or cause. */
  error?: ToolError;
  /** What was put right in the call's name or arguments, a sentence each. Absent for a clean call. */
  repairs?: string[];
  /** On a `pending` result, what is waiting for approval. On any other, the arguments as repaired, if they were. */
  arguments?: unknown;
  /** Ties a saved result to its call. The pool always sets it. */
  fingerprint?: string;
}

export interface CallIdentity {
  /** Unique in the pool, for `pool.cancel`. */
  key: number;
  callId: string;
  providerCallId?: string;
  name: string;
  /** For a nested call: the `key` of the call that made it. */
  parent?: number;
  /** The name of its scope, if it has one. */
  scope?: string;
}

/** A call as a hook sees it: validated, with the schema's defaults applied. */
export interface CallInfo extends CallIdentity {
  arguments: Record<string, unknown>;
}

export interface HookContext {
  /** Aborts when the hook's answer is no longer wanted. */
  signal: AbortSignal;
}

type Awaitable<Value> = Value | Promise<Value>;

export interface Approval {
  decision: 'approve' | 'reject' | 'defer';
  /** Gives the same answer to this tool's other calls in this pool or scope, waiting or yet to come. Not for `defer`. */
  always?: boolean;
  /** What the model is told of a rejection. */
  message?: string;
}

/** Nothing allows the call. */
export type Verdict = { reject: string } | null | undefined | void;

export interface Guardrails {
  input?: ((call: CallInfo, context: HookContext) => Awaitable<Verdict>)[];
  output?: ((call: CallInfo, result: ToolResult, context: HookContext) => Awaitable<Verdict>)[];
}

/** Hooks run on the page, off the call's clock. One that throws or returns nonsense ends the batch. */
export interface Policy {
  /** Decides on calls to tools with `needsApproval`. With `'wait'`, `decide` does. Without it they are `pending`. */
  approve?: ((call: CallInfo, context: HookContext) => Awaitable<Approval>) | 'wait';
  guardrails?: Guardrails;
  /** Whether a call with a sloppy name or arguments runs as its one possible reading. Default true. */
  repair?: boolean;
  /** Whether an `error` or `timeout` ends the batch. Default false. */
  failFast?: boolean;
  /** Replaces the text that the model sees for a failure. Nothing keeps the default. */
  formatError?: (error: ToolError, call: CallInfo, context: HookContext) => Awaitable<string | undefined | void>;
}

export interface RunOptions extends Policy {
  /** Rejects the batch at once, with a result for every call. */
  signal?: AbortSignal;
  /** Running time allowed to each call, before the tool's and the pool's. */
  timeoutMs?: number;
  /** From the signal to the kill, before the tool's and the pool's. */
  cancelGraceMs?: number;
  /** Replaces the pool's `maxOutputChars`. */
  maxOutputChars?: number;
  /** One call at a time, in order. */
  sequential?: boolean;
  /** Earlier results of the same calls. Final ones are kept, and pending ones asked again. */
  previous?: readonly ToolResult[];
  /** Someone, such as a framework, has approved these calls already. Calls that they make are still asked about. */
  preapproved?: boolean;
  /** Replaces the pool's `app`. */
  app?: unknown;
}
