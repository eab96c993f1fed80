import { BatchError } from './batch-error.js';
import type { RunOptions, ToolCall, ToolResult } from './call.js';
import { followBatch } from './follow-batch.js';
import type { AnyPool } from './tool-pool.js';
import { NO_APPROVAL } from './wording.js';

interface OneCallOptions extends Pick<RunOptions, 'signal' | 'preapproved'> {
  onProgress?: (value: unknown) => void;
  /** Whether an escalated failure is thrown, for a framework that can end its run. Otherwise it is the result. */
  escalate?: boolean;
}

/** `pool.run` for one call that nobody can resume, so the result is never pending. It rejects as `run` does. */
export async function finalResult(pool: AnyPool, call: ToolCall, options: RunOptions): Promise<ToolResult> {
  const result = (await pool.run([call], options))[0]!;
  if (result.status !== 'pending') return result;
  return { ...result, status: 'rejected', content: NO_APPROVAL, error: { code: 'not_approved', message: NO_APPROVAL } };
}

/** Runs one call for a framework, which does its own pairing. An abort is thrown as its reason. */
export async function runOne(pool: AnyPool, call: ToolCall, options: OneCallOptions): Promise<ToolResult> {
  const { onProgress, escalate, ...runOptions } = options;
  const unsubscribe =
    onProgress && followBatch(pool, call, (event) => event.type === 'progress' && onProgress(event.value));
  try {
    return await finalResult(pool, call, runOptions);
  } catch (error) {
    // Frameworks know their own cancellation by its reason.
    runOptions.signal?.throwIfAborted();
    if (escalate || !(error instanceof BatchError)) throw error;
    return error.results[0]!;
  } finally {
    unsubscribe?.();
  }
}
