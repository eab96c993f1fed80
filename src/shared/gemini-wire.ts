// What Gemini's `generateContent` and its Live API have in common.
import type { ToolCall, ToolResult } from './call.js';
import type { Declarable } from './declarable.js';
import type { ObjectSchema } from './schema.js';

export interface PartialArg {
  jsonPath?: string;
  stringValue?: string;
  numberValue?: number;
  boolValue?: boolean;
  willContinue?: boolean;
}

export interface FunctionCall {
  id?: string;
  name?: string;
  args?: Record<string, unknown>;
  partialArgs?: PartialArg[];
  willContinue?: boolean;
}

export interface FunctionResponse {
  id?: string;
  name: string;
  response: { output: string } | { error: string };
  parts?: { inlineData: { mimeType: string; data: string } }[];
}

export const toCall = ({ id, name, args }: FunctionCall): ToolCall => ({ id, name: name ?? '', arguments: args });

/** Without an id, Gemini pairs by name and order, so none is invented. */
export function answer(id: string | undefined, { name, status, content, images }: ToolResult): FunctionResponse {
  const parts = images?.map(({ mediaType, base64 }) => ({ inlineData: { mimeType: mediaType, data: base64 } }));
  const response = status === 'ok' ? { output: content } : { error: content };
  return { ...(id && { id }), name, response, ...(parts?.length && { parts }) };
}

export function declare(
  tools: readonly Declarable[],
): { functionDeclarations: { name: string; description: string; parametersJsonSchema: ObjectSchema }[] }[] {
  const functionDeclarations = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    parametersJsonSchema: inputSchema,
  }));
  return tools.length ? [{ functionDeclarations }] : [];
}
