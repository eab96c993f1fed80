import type { ToolResult } from './call.js';
import { describeThrown, type Severity } from './errors.js';

export interface Failure {
  /** The position of the call that failed. */
  index: number;
  /** `post_invoke`: an output hook threw. `cancelled_teardown`: thrown after the call was told to stop. */
  source: 'post_invoke' | 'direct' | 'cancelled_teardown';
  severity: Severity;
}

/** A batch that did not finish. Its `name` is `'AbortError'` if a signal or `dispose()` stopped it. */
export class BatchError extends Error {
  /** One per call, none of them pending: send them, and the conversation stays valid. */
  readonly results: ToolResult[];
  /** The failure that won, if one escalated. */
  declare readonly failure?: Failure;

  constructor(
    name: 'AbortError' | 'BatchError',
    results: ToolResult[],
    cause: unknown,
    failure?: Failure,
    message = describeThrown(cause, 1_000).message,
  ) {
    super(`The batch ${name === 'AbortError' ? 'was aborted' : 'failed'}: ${message}`, { cause });
    this.name = name;
    this.results = results;
    if (failure) this.failure = failure;
  }
}
