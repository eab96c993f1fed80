export type { Failure } from '../calls/arbitration.js';
export { BatchError } from '../shared/batch-error.js';
export type { PoolEvent } from '../calls/events.js';
export type { Approval, CallInfo, Guardrails, RunOptions, ToolCall, ToolResult, Verdict } from '../shared/call.js';
export { createToolPool } from '../calls/create-tool-pool.js';
export type { CallOptions, PoolOptions, PoolStats, ToolPool } from '../shared/tool-pool.js';
export { FatalError, type ErrorCode, type ToolError } from '../shared/errors.js';
export { output, type ToolImage, type ToolOutput } from '../shared/output.js';
export { defineTool, type Tool, type ToolContext, type ToolInfo } from '../shared/tool.js';
