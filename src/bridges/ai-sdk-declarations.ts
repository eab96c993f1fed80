import { jsonSchema, type Tool } from 'ai';
import { describeTools } from '../runtime/describe-tools.js';
import type { Tools } from '../shared/tool.js';
import { checkAiVersion, toImagePart } from './ai-sdk-version.js';
import { MARK, type CallOutput } from './ui-calls.js';

const toModelOutput: Tool<object, CallOutput>['toModelOutput'] = ({ output }) => {
  if (typeof output === 'string') return { type: 'text', value: output };
  // The history comes from a browser, where an application may have answered the call itself.
  if (typeof output?.text !== 'string') return { type: 'text', value: JSON.stringify(output ?? null) };
  if (!output.images?.length) return { type: 'text', value: output.text };
  return { type: 'content', value: [{ type: 'text', text: output.text }, ...output.images.map(toImagePart)] };
};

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
