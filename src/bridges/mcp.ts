import type { ToolResult } from '../shared/call.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { check, isObject } from '../shared/options.js';
import type { ObjectSchema } from '../shared/schema.js';
import { cut, toJson } from '../shared/text.js';
import { declaredOnly, declaredOnlyAsZod } from './declared-only.js';
import { followTools } from './follow-tools.js';
import { runOne } from '../shared/run-one.js';

interface McpResult {
  content: ({ type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string })[];
  structuredContent?: Record<string, unknown>;
  isError?: true;
}

interface McpRequest {
  id: string | number;
  signal: AbortSignal;
  _meta?: { progressToken?: string | number };
  notify(notification: { method: 'notifications/progress'; params: object }): Promise<void>;
}

/** What a tool's callback is given in version 1 of the SDK. Version 2 gives `{ mcpReq }`. */
interface ExtraV1 extends Pick<McpRequest, 'signal' | '_meta'> {
  requestId: McpRequest['id'];
  sendNotification: McpRequest['notify'];
}

/** An `McpServer` of either version of the SDK. Loose, so that WebMCP users need not install its types. */
interface McpServer {
  registerTool(name: string, config: never, callback: never): { remove(): void };
  isConnected?(): boolean;
}

interface WebMcpTool {
  name: string;
  description: string;
  inputSchema: ObjectSchema;
  annotations: { readOnlyHint: boolean };
  execute(input: object, options?: { signal?: AbortSignal }): Promise<McpResult>;
}

interface ModelContext {
  registerTool(tool: never, options: { signal: AbortSignal }): unknown;
}

function toMcpResult({ status, content, images = [], data }: ToolResult): McpResult {
  const pictures = images.map(
    ({ mediaType, base64 }) => ({ type: 'image', data: base64, mimeType: mediaType }) as const,
  );
  const result: McpResult = { content: [{ type: 'text', text: content }, ...pictures] };
  if (status !== 'ok') result.isError = true;
  // Clients before the 2026-07-28 revision take only an object.
  if (isObject(data)) result.structuredContent = data;
  return result;
}

const isNumber = (value: unknown): value is number => Number.isFinite(value);
const toMessage = (value: unknown): string => cut(typeof value === 'string' ? value : (toJson(value) ?? ''), 1_000);

/** A value with no number gets `count`, and is sent as the message. A client refuses a field of the wrong type. */
function toProgress(value: unknown, count: number): { progress: number; total?: number; message?: string } {
  const { progress, total, message } = isObject(value) ? value : ({ progress: value } as Record<string, unknown>);
  if (!isNumber(progress)) return { progress: count, message: toMessage(value) };
  const hasMessage = message !== undefined && message !== null;
  return { progress, ...(isNumber(total) && { total }), ...(hasMessage && { message: toMessage(message) }) };
}

/** MCP wants a number that rises each time. */
function progressSender(request: McpRequest): ((value: unknown) => void) | undefined {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined) return;
  let last = -Infinity;
  return (value) => {
    const { progress, total, message } = toProgress(value, Math.max(last, 0) + 1);
    if (!(progress > last)) return;
    last = progress;
    // A client that has gone needs no progress.
    request
      .notify({ method: 'notifications/progress', params: { progressToken, progress, total, message } })
      .catch(() => {});
  };
}

function requestOf(extra: ExtraV1 | { mcpReq: McpRequest }): McpRequest {
  if ('mcpReq' in extra) return extra.mcpReq;
  return { id: extra.requestId, signal: extra.signal, _meta: extra._meta, notify: extra.sendNotification };
}

/** How this server's SDK takes a JSON Schema. Only version 1 has `tool`, and from 1.24 it has `experimental`. */
function schemaWrapperFor(server: McpServer): (schema: ObjectSchema) => object {
  const has = (member: string): boolean => member in Object(server);
  if (has('tool') && !has('experimental')) {
    throw new Error('toolpool/mcp needs @modelcontextprotocol/sdk 1.24 or later, and the one installed is older');
  }
  if (!has('registerTool')) throw new TypeError('server must be an McpServer, which the low-level Server is not');
  return has('tool') ? declaredOnlyAsZod : declaredOnly;
}

/** The SDK declares the `tools` capability with a server's first tool, and cannot once the server is connected. */
function declareTools(server: McpServer): void {
  if (server.isConnected?.() !== false) return;
  server.registerTool('toolpool_placeholder', {} as never, (() => {}) as never).remove();
}

/** Registers the pool's tools on an MCP server, as they come and go. Gives the function that removes them. */
export async function registerWithMcp(pool: AnyPool, server: McpServer): Promise<() => void> {
  const wrap = schemaWrapperFor(server);
  declareTools(server);
  return followTools(pool, ({ name, description, inputSchema, readOnly }, signal) => {
    const config = { description, inputSchema: wrap(inputSchema), annotations: { readOnlyHint: readOnly } };
    const callback = async (input: object, extra: Parameters<typeof requestOf>[0]): Promise<McpResult> => {
      const request = requestOf(extra);
      const call = { id: String(request.id), name, arguments: input };
      return toMcpResult(await runOne(pool, call, { signal: request.signal, onProgress: progressSender(request) }));
    };
    const registered = server.registerTool(name, config as never, callback as never);
    signal.addEventListener('abort', () => registered.remove());
  });
}

/** WebMCP refuses a page that is not origin-keyed, as Firefox's are by default, and the polyfill's error has no text. */
function explainRefusal(cause: unknown): unknown {
  if (Object(cause).name !== 'SecurityError' || Reflect.get(globalThis, 'originAgentCluster') !== false) return cause;
  return new Error('WebMCP needs the page to be served with the header "Origin-Agent-Cluster: ?1"', { cause });
}

/** Registers the pool's tools with `document.modelContext`, as they come and go. Gives the function that removes them. */
export async function registerWithWebMcp(pool: AnyPool, modelContext: ModelContext): Promise<() => void> {
  check('modelContext', modelContext, ['there, which takes WebMCP or its polyfill', Boolean]);
  return followTools(pool, async ({ name, description, inputSchema, readOnly }, signal) => {
    const tool: WebMcpTool = {
      name,
      description: description || name,
      inputSchema,
      annotations: { readOnlyHint: readOnly },
      // A failure is returned, not thrown: browsers replace a rejection's text with their own.
      execute: async (input, options) =>
        toMcpResult(await runOne(pool, { name, arguments: input }, { signal: options?.signal })),
    };
    try {
      await modelContext.registerTool(tool as never, { signal });
    } catch (thrown) {
      throw explainRefusal(thrown);
    }
  });
}
