import { jsonSchema, type Tool } from 'ai';
import type { ToolCall } from '../shared/call.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { isObject } from '../shared/options.js';
import { runOne } from '../shared/run-one.js';
import { toModelOutput, toOutput, type CallOutput, type ModelOutput } from './ai-sdk-output.js';
import { checkAiVersion } from './ai-sdk-version.js';

/** `{ progress }` is only ever a preliminary output. */
type Output = CallOutput | { progress: unknown };

async function* execute(pool: AnyPool, call: ToolCall, signal?: AbortSignal): AsyncGenerator<Output> {
  const updates: unknown[] = [];
  let wake = (): void => {};
  let running = true;
  const onProgress = (value: unknown): void => {
    updates.push(value);
    wake();
  };
  const onEnd = (): void => {
    running = false;
    wake();
  };
  const ending = runOne(pool, call, { signal, onProgress, preapproved: true });
  ending.then(onEnd, onEnd);
  while (running || updates.length) {
    if (updates.length) yield { progress: updates.shift() };
    else await new Promise<void>((resolve) => (wake = resolve));
  }
  const result = await ending;
  if (result.status !== 'ok') throw new Error(result.content, { cause: result.error });
  yield toOutput(result);
}

/** A chat that was stopped in mid-call keeps the last preliminary output. */
function lastOutputForModel({ output }: { output: Output }): ModelOutput {
  if (isObject(output) && 'progress' in output)
    return { type: 'error-text', value: 'The call was cancelled before it finished.' };
  return toModelOutput({ output: output as CallOutput });
}

/** The pool's tools as the `tools` of the Vercel AI SDK's `generateText` and `streamText`. */
export async function aiSdkTools(pool: AnyPool): Promise<Record<string, Tool<object, Output>>> {
  checkAiVersion();
  const tools = (await pool.tools()).map(({ name, description, inputSchema, needsApproval }) => {
    const tool: Tool<object, Output> = {
      description,
      // No validator here: the worker validates, off the page.
      inputSchema: jsonSchema<object>(inputSchema),
      needsApproval,
      toModelOutput: lastOutputForModel,
      execute: (input, { toolCallId, abortSignal }) =>
        execute(pool, { id: toolCallId, name, arguments: input }, abortSignal),
    };
    return [name, tool];
  });
  return Object.fromEntries(tools);
}
