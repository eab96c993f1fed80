import { ChatAnthropic } from '@langchain/anthropic';
import { MemorySaver } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';
import { AIMessage, createAgent, humanInTheLoopMiddleware, ToolMessage } from 'langchain';
import { langchainTools } from 'toolpool/langchain';
import { obey } from '../obey.js';
import * as pools from '../pools.js';

const baseURL = `${location.origin}/model`;

/** The stand-in models give every reply the same id, and LangGraph takes a repeated id as an edit of that message. */
async function fetchWithOwnId(url, init) {
  const response = await fetch(url, init);
  return Response.json({ ...(await response.json()), id: crypto.randomUUID() }, { status: response.status });
}

const configuration = { baseURL, fetch: fetchWithOwnId };
const common = { model: 'stand-in', apiKey: 'none', maxRetries: 0 };
const MODELS = {
  chat: () => new ChatOpenAI({ ...common, configuration }),
  responses: () => new ChatOpenAI({ ...common, configuration, useResponsesApi: true }),
  anthropic: () => new ChatAnthropic({ ...common, clientOptions: configuration, maxTokens: 100 }),
};

async function makeAgent(pool, { model = 'chat', images, ...options } = {}) {
  return createAgent({ model: MODELS[model](), tools: await langchainTools(pool, { images }), ...options });
}

const script = (...calls) => ({ messages: [{ role: 'user', content: JSON.stringify({ calls }) }] });

Object.assign(window, pools, { AIMessage, ToolMessage, MemorySaver, humanInTheLoopMiddleware });
Object.assign(window, { langchainTools, makeAgent, script });
if (location.search === '?obey') obey();
