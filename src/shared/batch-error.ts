import { describeThrown } from './errors.js';
import type { Failure } from '../calls/arbitration.js';
import type { ToolResult } from './call.js';

/** A batch that did not finish. Its `name` is `'AbortError'` if a signal or `dispose()` stopped it. */
export class BatchError extends Error {
  /** One per call, none of them pending: send them, and the conversation stays valid. */
  readonly results: ToolResult[];
  /** The failure that won, if one escalated. */
  declare readonly failure?: Failure;

  constructor(name: 'AbortError' | 'BatchError', results: ToolResult[], cause: unknown, failure?: Failure) {
    const { message } = describeThrown(cause, 1_000);
    super(`The batch ${name === 'AbortError' ? 'was aborted' : 'failed'}: ${message}`, { cause });
    this.name = name;
    this.results = results;
    if (failure) this.failure = failure;
  }
}
