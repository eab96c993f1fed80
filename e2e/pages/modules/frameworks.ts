import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { initializeWebMCPPolyfill } from '@mcp-b/webmcp-polyfill';
import { Client } from '@modelcontextprotocol/client';
import { InMemoryTransport, McpServer } from '@modelcontextprotocol/server';
import { Agent, OpenAIResponsesModel, Runner } from '@openai/agents';
import { isStepCount, streamText } from 'ai';
import OpenAI from 'openai';
import { aiSdkTools } from 'toolpool/ai-sdk';
import { registerWithMcp, registerWithWebMcp } from 'toolpool/mcp';
import { agentTools } from 'toolpool/openai-agents';
import { drain } from '../pools.js';

const baseURL = `${location.origin}/model`;

export async function aiSdk(pool) {
  const model = createOpenAICompatible({ name: 'stand-in', baseURL })('stand-in');
  const tools = await aiSdkTools(pool);
  return async (messages, options) => {
    const result = streamText({ model, tools, messages, stopWhen: isStepCount(3), ...options });
    const parts = await drain(result.stream);
    return { result, parts, text: parts.findLast(({ type }) => type === 'text-delta')?.text };
  };
}

export async function agents(pool) {
  const model = new OpenAIResponsesModel(
    new OpenAI({ baseURL, apiKey: 'none', dangerouslyAllowBrowser: true }),
    'stand-in',
  );
  const agent = new Agent({ name: 'Tester', model, tools: await agentTools(pool) });
  const runner = new Runner({ tracingDisabled: true });
  return (input, options) => runner.run(agent, input, options);
}

export async function mcp(pool) {
  const server = new McpServer({ name: 'server', version: '1' });
  const undo = await registerWithMcp(pool, server);
  const client = new Client({ name: 'client', version: '1' });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  return { client, undo };
}

export function webMcp(pool) {
  initializeWebMCPPolyfill();
  return registerWithWebMcp(pool, document.modelContext);
}
