// What the manual's examples take as given.
declare const pool: import('toolpool').ToolPool;
declare const worker: () => Worker;
declare const calls: import('toolpool').ToolCall[];
declare const signal: AbortSignal;
declare const model: string;
declare const process: { env: Record<string, string | undefined> };

interface Document {
  modelContext?: import('@mcp-b/webmcp-types').ModelContext;
}
