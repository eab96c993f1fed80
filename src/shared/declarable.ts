import type { ToolInfo } from './tool.js';

/** What a format needs of a tool in order to declare it. */
export type Declarable = Pick<ToolInfo, 'name' | 'description' | 'inputSchema'>;
