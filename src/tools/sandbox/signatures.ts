// Tells a model, in TypeScript, of the tools that its code may call.
import type { ToolSpec } from '../../shared/protocol.js';
import { requiredOf } from '../../shared/schema-branches.js';
import { toComment } from './comments.js';
import { Aliases, toKey, TypeWriter } from './schema-types.js';

function declareTool({ name, description, inputSchema }: ToolSpec, aliases: Aliases): string {
  // A schema that cannot be declared still validates the call.
  const schema = typeof inputSchema === 'string' ? { type: 'object' } : { ...inputSchema };
  const type = new TypeWriter(schema, name, aliases).writeRoot();
  const parameter = type === '{}' ? '' : `args${requiredOf(schema).length > 0 ? '' : '?'}: ${type}`;
  return `${toComment([description], '  ')}  ${toKey(name)}(${parameter}): Promise<unknown>;\n`;
}

/** Declares `tools`, with those of `names` that are among `known` and that a model may call. */
export function declareTools(names: string[], known: ToolSpec[]): string {
  const byName = new Map(known.filter(({ appOnly }) => !appOnly).map((tool) => [tool.name, tool]));
  const aliases = new Aliases();
  const methods = names.flatMap((name) => byName.get(name) ?? []).map((tool) => declareTool(tool, aliases));
  return `${aliases.declarations.join('')}declare const tools: {\n${methods.join('')}};`;
}
