import { jsonSchema, type Tool } from 'ai';
import { describeTools } from '../runtime/describe-tools.js';
import type { Tools } from '../shared/tool.js';
import { toModelOutput, type CallOutput } from './ai-sdk-output.js';
import { checkAiVersion } from './ai-sdk-version.js';
import { MARK } from './ui-calls.js';

/**
 * The definitions as AI SDK tools with no `execute`, for a server whose calls `useToolChat` answers.
 * Pass them to `convertToModelMessages` as well as to `streamText`, or images reach the model as base64 text.
 */
export function aiSdkDeclarations<Served extends Tools>(
  tools: Served,
): Record<keyof Served & string, Tool<object, CallOutput>> {
  checkAiVersion();
  const declared = describeTools(tools).map(({ name, description, inputSchema }) => {
    // No validator and no `needsApproval`: the pool repairs, validates and asks.
    const tool = { description, inputSchema: jsonSchema<object>(inputSchema), metadata: MARK, toModelOutput };
    return [name, tool];
  });
  return Object.fromEntries(declared);
}
