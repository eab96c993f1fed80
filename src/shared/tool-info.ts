import type { ToolSpec } from './protocol.js';
import type { ToolInfo } from './tool.js';

/** A tool as a model is told of it, among `others`. Throws if its schema cannot be declared. */
export function toInfo(tool: ToolSpec, timeoutMs: number, others: ToolSpec[]): ToolInfo {
  const { name, inputSchema, concurrency, lane, readOnly, failFast, needsApproval } = tool;
  if (typeof inputSchema === 'string') throw new TypeError(inputSchema);
  const description = tool.describeWith?.(others) ?? tool.description;
  const flags = { readOnly, failFast, needsApproval };
  return { name, description, inputSchema: structuredClone(inputSchema), timeoutMs, concurrency, lane, ...flags };
}
