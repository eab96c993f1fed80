import { BatchError } from './batch-error.js';
import type { RunOptions, ToolCall, ToolResult } from './call.js';
import type { AnyPool } from './tool-pool.js';

interface OneCallOptions extends Pick<RunOptions, 'signal' | 'preapproved'> {
  onProgress?: (value: unknown) => void;
  /** Whether an escalated failure is thrown, for a framework that can end its run. Otherwise it is the result. */
  escalate?: boolean;
}

const NO_APPROVAL = 'The call needs an approval that was not given, and did not run.';

/** Runs one call for a caller that does its own pairing. The result is never pending; an abort is thrown. */
export async function runOne(pool: AnyPool, call: ToolCall, options: OneCallOptions): Promise<ToolResult> {
  const { onProgress, escalate, ...runOptions } = options;
  let key: number | undefined;
  const unsubscribe =
    onProgress &&
    pool.subscribe((event) => {
      // `run` emits `queued` before it returns, so the first one is this call's.
      if (event.type === 'queued' && event.name === call.name && !event.parent) key ??= event.key;
      if (event.type === 'progress' && event.key === key) onProgress(event.value);
    });
  try {
    const result = (await pool.run([call], runOptions))[0]!;
    if (result.status !== 'pending') return result;
    return {
      ...result,
      status: 'rejected',
      content: NO_APPROVAL,
      error: { code: 'not_approved', message: NO_APPROVAL },
    };
  } catch (error) {
    // Frameworks know their own cancellation by its reason.
    runOptions.signal?.throwIfAborted();
    if (escalate || !(error instanceof BatchError)) throw error;
    return error.results[0]!;
  } finally {
    unsubscribe?.();
  }
}
