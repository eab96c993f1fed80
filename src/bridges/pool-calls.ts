// Which of a reply's calls are a pool's, and running those.
import { unlessAborted } from '../shared/async.js';
import { BatchError } from '../shared/batch-error.js';
import type { ToolResult } from '../shared/call.js';
import { followBatch } from '../shared/follow-batch.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { isMarked, nameOf, toAnswer, toCall, type Answer, type CallPart } from './ui-calls.js';

/** Any other call is the server's or the application's. Rejects if it takes a worker to tell, and none starts. */
export async function poolCallsAmong(pool: AnyPool, parts: CallPart[], signal?: AbortSignal): Promise<CallPart[]> {
  if (parts.every(isMarked)) return parts;
  const tools = await unlessAborted(pool.tools(), signal);
  const names = new Set(tools.map(({ name }) => name));
  return parts.filter((part) => isMarked(part) || names.has(nameOf(part)));
}

/** Runs the calls as one batch, and gives each one's answer as soon as it has one. Rejects as the batch does. */
export async function answerCalls(
  pool: AnyPool,
  parts: CallPart[],
  signal: AbortSignal,
  onAnswer: (toolCallId: string, answer: Answer) => void,
): Promise<void> {
  const unanswered = new Map(parts.map(({ toolCallId }, index) => [index, toolCallId]));
  function answer(result: ToolResult, index: number): void {
    const toolCallId = unanswered.get(index);
    if (unanswered.delete(index)) onAnswer(toolCallId!, toAnswer(result));
  }

  const calls = parts.map(toCall);
  const unsubscribe = followBatch(pool, calls[0], (event) => 'result' in event && answer(event.result, event.index));
  try {
    (await pool.run(calls, { signal })).forEach(answer);
  } catch (error) {
    if (error instanceof BatchError) error.results.forEach(answer);
    throw error;
  } finally {
    unsubscribe();
  }
}
