import type { CallIdentity, ToolResult } from './call.js';
import type { Severity, Thrown } from './errors.js';

export type CallNews =
  | { type: 'queued'; arguments: unknown }
  /** `worker` is absent for a page tool. */
  | { type: 'started'; worker?: number }
  | { type: 'progress'; value: unknown }
  | { type: 'finished' | 'failed' | 'deferred'; result: ToolResult }
  | { type: 'background_error'; error: Thrown; severity: Severity };

export type CallEvent = CallNews & CallIdentity & { batch: number; index: number };

export type EndReason = 'killed' | 'crashed' | 'start_failed' | 'retired' | 'disposed';

export type WorkerNews =
  | { type: 'worker_starting' | 'worker_ready' }
  /** `worker_signalled`: a call there was told to stop. `worker_recovered`: every such call has, so there is no kill. */
  | { type: 'worker_signalled'; key: number }
  | { type: 'worker_recovered' }
  /** An uncaught error or rejection that belongs to no call. */
  | { type: 'worker_error'; error: Thrown }
  | { type: 'worker_ended'; reason: EndReason; error?: Thrown };

/** `lane` is there once a lane has taken the worker. */
export type WorkerEvent = WorkerNews & { worker: number; lane?: string };

/** `time` is in milliseconds since the epoch, on a clock that never goes back. */
export type PoolEvent = (CallEvent | WorkerEvent) & { time: number };
