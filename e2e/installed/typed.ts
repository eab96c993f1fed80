// Compiles only if the bridges' types fit the installed peers. The check writes `mcp-server.ts`.
import { Agent } from '@openai/agents-core';
import { streamText } from 'ai';
import { createToolPool } from 'toolpool';
import { aiSdkTools } from 'toolpool/ai-sdk';
import { registerWithMcp } from 'toolpool/mcp';
import { agentTools } from 'toolpool/openai-agents';
import { McpServer } from './mcp-server.js';

const pool = createToolPool({ pageTools: {} });
const tools = await aiSdkTools(pool);
streamText({ model: 'any', prompt: '', tools });
// @ts-expect-error A type that failed to resolve would allow this.
void tools.some.unknown;

export const agent = new Agent({ name: 'Any', tools: await agentTools(pool) });
await registerWithMcp(pool, new McpServer({ name: 'server', version: '1' }));
