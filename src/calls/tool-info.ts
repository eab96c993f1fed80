import type { ToolSpec } from '../shared/protocol.js';
import { toInfo } from '../shared/tool-info.js';
import type { ToolInfo } from '../shared/tool.js';
import type { Services } from './call.js';
import { limitOf, settingsFor } from './settings.js';

const isDeclarable = (tool: ToolSpec): boolean => typeof tool.inputSchema !== 'string';

function describe({ defaults, catalog }: Services, tools: ToolSpec[]): ToolInfo[] {
  const settings = settingsFor(defaults);
  const others = catalog.list();
  return tools.map((tool) => toInfo(tool, limitOf(settings, tool, 'timeoutMs'), others));
}

/** The tools that are known by now, and can be declared. */
export const describeKnown = (services: Services): ToolInfo[] =>
  describe(services, services.catalog.list().filter(isDeclarable));

/** `pool.tools()`. */
export async function describeAll(services: Services): Promise<ToolInfo[]> {
  const { catalog, lifetime } = services;
  const startError =
    lifetime.isCancelled || catalog.isListComplete
      ? undefined
      : await lifetime.wait(catalog.load()).catch(() => undefined);
  if (lifetime.isCancelled) throw lifetime.reason;
  if (startError) throw startError;
  catalog.checkNames();
  return describe(services, catalog.list());
}
