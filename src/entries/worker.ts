export { transfer } from '../shared/clone.js';
export { FatalError } from '../shared/errors.js';
export { defineLane, type Lane, type SetupContext } from '../shared/lane.js';
export { output, type ToolImage, type ToolOutput } from '../shared/output.js';
export { defineTool, type Tool, type ToolContext } from '../shared/tool.js';
export { serveTools, type ServeOptions } from '../../workers/serve-tools.js';
