import { jsonSchema, type Tool } from 'ai';
import type { ToolCall } from '../shared/call.js';
import type { AnyPool } from '../shared/tool-pool.js';
import type { ToolImage } from '../shared/output.js';
import { runOne } from '../shared/run-one.js';
import { checkAiVersion, toImagePart } from './ai-sdk-version.js';

/** A result's content, or with images or data an object. `{ progress }` is only ever a preliminary output. */
type Output = string | { text: string; images?: ToolImage[]; data?: unknown } | { progress: unknown };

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
  const result = runOne(pool, call, { signal, onProgress, preapproved: true });
  result.then(onEnd, onEnd);
  while (running || updates.length) {
    if (updates.length) yield { progress: updates.shift() };
    else await new Promise<void>((resolve) => (wake = resolve));
  }
  const { status, content, images, data, error } = await result;
  if (status !== 'ok') throw new Error(content, { cause: error });
  yield images || data !== undefined ? { text: content, images, data } : content;
}

const toModelOutput: Tool<object, Output>['toModelOutput'] = ({ output }) => {
  if (typeof output === 'string') return { type: 'text', value: output };
  // A chat that was stopped in mid-call keeps the last preliminary output.
  if ('progress' in output) return { type: 'error-text', value: 'The call was cancelled before it finished.' };
  if (!output.images) return { type: 'text', value: output.text };
  return { type: 'content', value: [{ type: 'text', text: output.text }, ...output.images.map(toImagePart)] };
};

/** The pool's tools as the `tools` of the Vercel AI SDK's `generateText` and `streamText`. */
export async function aiSdkTools(pool: AnyPool): Promise<Record<string, Tool<object, Output>>> {
  checkAiVersion();
  const tools = (await pool.tools()).map(({ name, description, inputSchema, needsApproval }) => {
    const tool: Tool<object, Output> = {
      description,
      // No validator here: the worker validates, off the page.
      inputSchema: jsonSchema<object>(inputSchema),
      needsApproval,
      toModelOutput,
      execute: (input, { toolCallId, abortSignal }) =>
        execute(pool, { id: toolCallId, name, arguments: input }, abortSignal),
    };
    return [name, tool];
  });
  return Object.fromEntries(tools);
}
