import type { Severity, Thrown, ToolError } from './errors.js';
import type { Changes } from './memory.js';
import type { ObjectSchema } from './schema.js';
import type { ToolInfo } from './tool.js';

/** What the page knows of a tool. */
export interface ToolSpec extends Omit<ToolInfo, 'inputSchema' | 'timeoutMs'> {
  /** A string says why there is none. */
  inputSchema: ObjectSchema | string;
  timeoutMs?: number;
  cancelGraceMs?: number;
  hasSetup: boolean;
  appOnly?: boolean;
}

/** One trip to where a tool runs. */
export interface Job {
  key: number;
  callId: string;
  name: string;
  /** What comes back: an `Answer` for a model, the returned `value` itself, or only a `Checked`. */
  wants: 'answer' | 'value' | 'check';
  /** Arguments still to be parsed and validated. */
  json?: string;
  /** Arguments that an earlier `check` validated. Beside `json`, what that must come to again. */
  args?: unknown;
  app: unknown;
  timeoutMs: number;
  maxOutputChars: number;
}

export interface Checked {
  args: unknown;
  /** False if the schema made objects that a message would flatten: `args` is then only their JSON. */
  exact: boolean;
  needsApproval: boolean;
}

export interface Outcome {
  key: number;
  value?: unknown;
  error?: ToolError;
  severity?: Severity;
  /** The tool's signal had aborted by the time it ended. */
  signalled?: boolean;
}

export type StopReason = 'timeout' | 'cancelled';

/** What a worker exposes through Comlink. The methods are fixed: a tool's name is data. */
export interface WorkerApi {
  run(job: Job): Promise<Outcome>;
  /** For calls that start together. Their outcomes come back as `ended` notices. */
  runAll(jobs: Job[]): void;
  /** Arguments and value travel bare, where Comlink sees their `transfer` marks. A failure is an `ended` notice. */
  call(job: Job, args: unknown): Promise<unknown>;
  cancel(key: number, reason: StopReason, graceMs: number): void;
  /** Gives a lane's new worker what its earlier ones asked the page to keep. */
  remember(memory: Map<string, unknown>): void;
}

/** What a worker says unasked. These are plain messages, since a Comlink callback would double the cost of a call. */
export type Notice =
  | { toolpool: 'ready'; tools: ToolSpec[] }
  | { toolpool: 'ended'; outcomes: Outcome[] }
  | { toolpool: 'stray'; error: Thrown }
  | { toolpool: 'closing' }
  | CallNotice;

export type CallNotice =
  | { toolpool: 'set_up'; key: number }
  | { toolpool: 'progress'; key: number; value: unknown }
  | { toolpool: 'keep'; key: number; changes: Changes }
  | { toolpool: 'probe'; key: number; url: string };
