// Runs the bridges against the installed peers: `node bridges.mjs <ai's major> <MCP's major>`.
// The pool is never disposed, so this also shows that an idle one lets Node exit.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { Agent, Runner, Usage } from '@openai/agents-core';
import { generateText, stepCountIs } from 'ai';
import { createToolPool, output } from 'toolpool';
import { aiSdkTools } from 'toolpool/ai-sdk';
import { jsonSchema } from 'toolpool/json-schema';
import { registerWithMcp } from 'toolpool/mcp';
import { agentTools } from 'toolpool/openai-agents';

const [aiMajor, mcpMajor] = process.argv.slice(2).map(Number);
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
// What a trip through zod would lose or rewrite.
const SCHEMA = {
  type: 'object',
  properties: { tree: { $ref: '#/$defs/tree' }, pair: { type: 'array', prefixItems: [{ const: 1 }], 'x-unit': 'm' } },
  required: ['tree'],
  dependentRequired: { pair: ['tree'] },
  $defs: { tree: { type: 'object', properties: { child: { $ref: '#/$defs/tree' } } } },
};

const waiting = new EventEmitter();
const pool = createToolPool({
  pageTools: {
    echo: { input: jsonSchema(SCHEMA), run: (args) => args },
    picture: { run: () => output({ text: 'A pixel', images: [{ mediaType: 'image/png', base64: PIXEL }] }) },
    guarded: { needsApproval: true, run: () => assert.fail('It ran unasked') },
    wait: {
      async run(_args, { signal, progress }) {
        const aborted = once(signal, 'abort');
        progress('waiting');
        waiting.emit('started');
        await aborted;
        waiting.emit('stopped');
      },
    },
  },
});

/** Starts something that calls `wait`, aborts it, and resolves once the tool has heard. */
async function expectCancel(start, started = once(waiting, 'started')) {
  const controller = new AbortController();
  const stopped = once(waiting, 'stopped');
  const ended = start(controller.signal).catch(() => {});
  await started;
  controller.abort();
  await Promise.all([stopped, ended]);
}

async function checkAiSdk() {
  const warnings = [];
  globalThis.AI_SDK_LOG_WARNINGS = (logged) => warnings.push(logged);
  const tools = await aiSdkTools(pool);
  const prompts = [];
  const ask = (toolName, abortSignal) => {
    const model = {
      specificationVersion: aiMajor === 6 ? 'v3' : 'v4',
      provider: 'stand-in',
      modelId: 'stand-in',
      supportedUrls: {},
      async doGenerate({ prompt }) {
        prompts.push(prompt);
        const content = prompt.length > 1 ? [] : [{ type: 'tool-call', toolCallId: 'mine', toolName, input: '{}' }];
        const finishReason = { unified: content.length ? 'tool-calls' : 'stop' };
        return { content, finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
      },
    };
    return generateText({ model, tools, prompt: 'Go.', stopWhen: stepCountIs(2), abortSignal });
  };

  await ask('picture');
  const image =
    aiMajor === 6 ? { type: 'image-data', data: PIXEL } : { type: 'file', data: { type: 'data', data: PIXEL } };
  assert.deepEqual(JSON.parse(JSON.stringify(prompts[1].at(-1).content[0].output.value)), [
    { type: 'text', text: 'A pixel' },
    { ...image, mediaType: 'image/png' },
  ]);
  assert.equal((await ask('guarded')).content.at(-1).type, 'tool-approval-request');
  await expectCancel((signal) => ask('wait', signal));
  assert.deepEqual(warnings, []);
}

async function checkAgents() {
  const tools = await agentTools(pool);
  const ask = (name, signal) => {
    const call = { type: 'function_call', callId: 'mine', name, arguments: '{}' };
    const model = { getResponse: async () => ({ usage: new Usage(), output: [call] }) };
    const agent = new Agent({ name: 'Any', model, tools, toolUseBehavior: 'stop_on_first_tool' });
    return new Runner({ tracingDisabled: true }).run(agent, 'Go.', { signal });
  };
  assert.equal((await ask('picture')).history.at(-1).output[1].image, `data:image/png;base64,${PIXEL}`);
  assert.equal((await ask('guarded')).interruptions.length, 1);
  await expectCancel((signal) => ask('wait', signal));
}

async function checkMcp() {
  const paths = mcpMajor === 1 ? ['sdk/server/mcp.js', 'sdk/client/index.js', 'sdk/inMemory.js'] : ['client', 'server'];
  const modules = await Promise.all(paths.map((path) => import(`@modelcontextprotocol/${path}`)));
  const { McpServer, Client, InMemoryTransport } = Object.assign({}, ...modules);
  const server = new McpServer({ name: 'server', version: '1' });
  server.registerTool('own', {}, () => ({ content: [] }));
  const undo = await registerWithMcp(pool, server);
  const client = new Client({ name: 'client', version: '1' });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const call = (name, args, options) =>
    client.callTool({ name, arguments: args }, ...(mcpMajor === 1 ? [undefined, options] : [options]));

  const { $schema = '2020-12', ...listed } = (await client.listTools()).tools[1].inputSchema;
  assert.deepEqual(listed, SCHEMA);
  assert.match($schema, /2020-12/);
  assert.equal((await call('echo', { tree: { child: {} } })).content[0].text, '{"tree":{"child":{}}}');
  assert.match((await call('echo', {})).content[0].text, /^Invalid arguments/);
  assert.deepEqual((await call('picture')).content[1], { type: 'image', data: PIXEL, mimeType: 'image/png' });

  const progress = once(waiting, 'progress');
  const onprogress = (update) => waiting.emit('progress', update);
  await expectCancel((signal) => call('wait', {}, { signal, onprogress }), progress);
  assert.equal((await progress)[0].message, 'waiting');

  undo();
  assert.deepEqual(
    (await client.listTools()).tools.map(({ name }) => name),
    ['own'],
  );
  await client.close();
}

await checkAiSdk();
await checkAgents();
await checkMcp();
console.log('ok');
