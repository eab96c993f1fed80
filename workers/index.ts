export { transfer } from 'comlink';
export { FatalError } from '../src/tool/errors.js';
export { output, type ToolImage, type ToolOutput } from '../src/tool/output.js';
export { defineTool, type Tool, type ToolContext } from '../src/tool/tool.js';
export { serveTools, type ServeOptions } from './serve-tools.js';
