export type { Failure } from './batch/arbitration.js';
export { BatchError } from './batch/batch-error.js';
export type { PoolEvent } from './batch/events.js';
export type { Approval, CallInfo, Guardrails, RunOptions, ToolCall, ToolResult, Verdict } from './batch/types.js';
export { createToolPool } from './create-tool-pool.js';
export type { CallOptions, PoolOptions, PoolStats, ToolPool } from './tool-pool.js';
export { FatalError, type ErrorCode, type ToolError } from './tool/errors.js';
export { output, type ToolImage, type ToolOutput } from './tool/output.js';
export { defineTool, type Tool, type ToolContext, type ToolInfo } from './tool/tool.js';
