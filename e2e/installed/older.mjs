// Records what each use of a peer that is too old fails with.
import { writeFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { Agent, Runner } from '@openai/agents-core';
import { createToolPool, describeTools } from 'toolpool';
import { aiSdkTools } from 'toolpool/ai-sdk';
import { registerWithMcp } from 'toolpool/mcp';
import { agentTools } from 'toolpool/openai-agents';

const pool = createToolPool({ pageTools: { it: { run: () => 1 } } });
const model = { getResponse: () => Promise.reject(new Error('The model was asked')) };

const uses = {
  ai: () => aiSdkTools(pool),
  agents: async () =>
    new Runner({ tracingDisabled: true }).run(new Agent({ name: 'Any', model, tools: await agentTools(pool) }), 'Go.'),
  mcp: () => registerWithMcp(pool, new McpServer({ name: 'server', version: '1' })),
  bash: async () => (await import('toolpool/workspace')).workspaceTools(),
};
for (const name of ['zod', 'zod-3/v4', 'zod-3', 'zod-early']) {
  uses[name] = async () => describeTools({ it: { input: (await import(name)).z.object({}), run: () => 1 } });
}

const errors = {};
for (const [name, use] of Object.entries(uses)) await use().catch(({ message }) => (errors[name] = message));
// Not printed, since the Agents SDK prints too.
writeFileSync('errors.json', JSON.stringify(errors));
