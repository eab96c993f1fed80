import { toInfo } from '../shared/tool-info.js';
import { DEFAULT_TIMEOUT_MS, type ToolInfo, type Tools } from '../shared/tool.js';
import { toSpecs } from './specs.js';

/** What `pool.tools()` would give for these definitions. It starts nothing, so a server can declare them. */
export function describeTools(tools: Tools): ToolInfo[] {
  const listed = toSpecs(tools).filter((tool) => !tool.appOnly);
  return listed.map((tool) => toInfo(tool, tool.timeoutMs ?? DEFAULT_TIMEOUT_MS, listed));
}
