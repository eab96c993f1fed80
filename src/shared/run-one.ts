import { BatchError } from './batch-error.js';
import type { RunOptions, ToolCall, ToolResult } from './call.js';
import { isText } from './options.js';
import type { AnyPool } from './tool-pool.js';

interface OneCallOptions extends Pick<RunOptions, 'signal' | 'preapproved'> {
  onProgress?: (value: unknown) => void;
  /** Whether an escalated failure is thrown, for a framework that can end its run. Otherwise it is the result. */
  escalate?: boolean;
}

const NO_APPROVAL = 'The call needs an approval that was not given, and did not run.';

/** `pool.run` for one call that nobody can resume, so the result is never pending. It rejects as `run` does. */
export async function finalResult(pool: AnyPool, call: ToolCall, options: RunOptions): Promise<ToolResult> {
  const result = (await pool.run([call], options))[0]!;
  if (result.status !== 'pending') return result;
  return { ...result, status: 'rejected', content: NO_APPROVAL, error: { code: 'not_approved', message: NO_APPROVAL } };
}

/** Hears the progress of a call that is about to be run. Returns the function that stops it. */
function hearProgress(pool: AnyPool, call: ToolCall, onProgress: (value: unknown) => void): () => void {
  const id = isText(call.id) ? call.id : undefined;
  let key: number | undefined;
  return pool.subscribe((event) => {
    // `queued` has the name as sent, before any repair. Those of earlier calls may still be on their way.
    if (event.type === 'queued' && !event.parent && event.name === call.name && event.providerCallId === id) {
      key ??= event.key;
    }
    if (event.type === 'progress' && event.key === key) onProgress(event.value);
  });
}

/** Runs one call for a framework, which does its own pairing. An abort is thrown as its reason. */
export async function runOne(pool: AnyPool, call: ToolCall, options: OneCallOptions): Promise<ToolResult> {
  const { onProgress, escalate, ...runOptions } = options;
  const unsubscribe = onProgress && hearProgress(pool, call, onProgress);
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
