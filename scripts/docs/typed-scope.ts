// A scope keeps its pool's types, and goes wherever a pool does. Each marked line must fail to compile.
import type { AnamClient } from '@anam-ai/js-sdk';
import type { GoogleGenAI } from '@google/genai';
import type { McpServer } from '@modelcontextprotocol/server';
import { trace } from '@opentelemetry/api';
import { createToolPool, defineTool } from 'toolpool';
import { aiSdkTools } from 'toolpool/ai-sdk';
import { registerWithAnam } from 'toolpool/anam';
import { attachChannel } from 'toolpool/channel';
import { geminiLive } from 'toolpool/gemini';
import { registerWithMcp, registerWithWebMcp } from 'toolpool/mcp';
import { agentTools } from 'toolpool/openai-agents';
import { traceCalls } from 'toolpool/otel';
import { z } from 'zod';

declare const ai: GoogleGenAI;
declare const client: AnamClient;
declare const server: McpServer;
declare const socket: WebSocket;

const pageTools = { half: defineTool({ description: '', input: z.object({ n: z.number() }), run: ({ n }) => n / 2 }) };
const typed = createToolPool<typeof pageTools>({ pageTools });
using scope = typed.scope({ name: 'chat' }).scope();

(await scope.call('half', { n: 1 })) satisfies number;
scope satisfies typeof typed;
scope satisfies typeof pool;

// @ts-expect-error No such tool.
await scope.call('double', { n: 1 });
// @ts-expect-error Wrong type.
await scope.call('half', { n: '1' });
// @ts-expect-error Wrong result.
(await scope.call('half', { n: 1 })) satisfies string;
// @ts-expect-error Workers are the pool's.
typed.scope({ maxWorkers: 1 });

await aiSdkTools(scope);
await agentTools(scope);
await registerWithMcp(scope, server);
await registerWithWebMcp(scope, document.modelContext!);
await registerWithAnam(scope, client);
await geminiLive.connect(scope, ai.live, { model, callbacks: { onmessage() {} } });
attachChannel(scope, socket, geminiLive());
traceCalls(scope, trace.getTracer(''));
