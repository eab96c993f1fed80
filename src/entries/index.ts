export { createToolPool } from '../calls/create-tool-pool.js';
export { describeTools } from '../runtime/describe-tools.js';
export { BatchError, type Failure } from '../shared/batch-error.js';
export type { Approval, CallInfo, Guardrails, RunOptions, ToolCall, ToolResult, Verdict } from '../shared/call.js';
export { FatalError, type ErrorCode, type ToolError } from '../shared/errors.js';
export type { PoolEvent } from '../shared/events.js';
export { defineLane, type Lane, type SetupContext } from '../shared/lane.js';
export { output, type ToolImage, type ToolOutput } from '../shared/output.js';
export type {
  CallOptions,
  CallSnapshot,
  PoolOptions,
  PoolSnapshot,
  PoolStats,
  ScopeOptions,
  ToolPool,
} from '../shared/tool-pool.js';
export { defineTool, type Tool, type ToolContext, type ToolInfo } from '../shared/tool.js';
