import { buildPage } from './build-pages.mjs';
import { expect, test } from './fixtures.js';

// A page of its own, so that no other test waits for LangChain to be bundled.
test.beforeAll(() => buildPage('e2e/pages/langchain', '../../../.build/langchain'));
test.beforeEach(({ page, server }) => page.goto(`${server.url}/langchain/`));
test.afterEach(({ server }) => expect(server.modelRefusals).toEqual([]));

test('createAgent gets a success, a repair, a refusal, a throw and a killed loop', async ({ page, server }) => {
  const messages = await page.evaluate(async () => {
    const { pool, seen } = makePool();
    const agent = await makeAgent(pool.scope({ tools: ['add', 'fail', 'spin_briefly'] }));
    const { messages } = await agent.invoke(
      script(
        { name: 'add', args: { a: 1 }, id: 'mine' },
        { name: 'add', args: { a: '2' } },
        { name: 'add', args: { a: 'x' } },
        { name: 'fail' },
        { name: 'spin_briefly' },
      ),
    );
    await seen({ type: 'worker_ended', reason: 'killed' });
    return messages
      .slice(2)
      .map(({ tool_call_id: id, status, content, artifact }) => ({ id, status, content, artifact }));
  });
  expect(messages).toMatchObject([
    { id: 'mine', status: 'success', content: '2', artifact: { providerCallId: 'mine', status: 'ok' } },
    { status: 'success', content: '3', artifact: { repairs: [expect.any(String)] } },
    { status: 'error', content: expect.stringContaining('a: '), artifact: { error: { code: 'invalid_arguments' } } },
    { status: 'error', content: 'The tool failed: It broke' },
    { status: 'error', artifact: { status: 'timeout' } },
    { content: expect.stringMatching(/^Saw: 2 \| 3 \| .* \| The tool failed: It broke \| The call timed out/s) },
  ]);
  const declared = server.modelRequests[0].body.tools.map((tool) => tool.function);
  expect(declared.map(({ name }) => name)).toEqual(['add', 'fail', 'spin_briefly']);
  expect(declared[0].parameters.required).toEqual(['a']);
});

test('Stop kills a loop with no further request, and the manual mends the saved thread', async ({ page, server }) => {
  const stopped = await page.evaluate(async () => {
    const { pool, seen } = makePool();
    window.agent = await makeAgent(pool, { checkpointer: new MemorySaver() });
    window.thread = { configurable: { thread_id: 'one' } };
    const controller = new AbortController();
    void seen({ value: 'spinning' }).then(() => controller.abort());
    const error = await rejection(
      agent.invoke(script({ name: 'spin', id: 'mine' }), { ...thread, signal: controller.signal }),
    );
    await seen({ type: 'worker_ended', reason: 'killed' });
    const { providerCallId, result } = await seen({ type: 'failed' });
    return [error.message, providerCallId, result.status];
  });
  expect(stopped).toEqual([expect.stringMatching(/abort/i), 'mine', 'cancelled']);
  expect(server.modelRequests).toHaveLength(1);

  const text = await page.evaluate(async () => {
    const saved = (await agent.graph.getState(thread)).values.messages ?? [];
    const answered = new Set(saved.filter(ToolMessage.isInstance).map((message) => message.tool_call_id));
    const answers = saved
      .flatMap((message) => (AIMessage.isInstance(message) && message.tool_calls) || [])
      .filter(({ id }) => !answered.has(id))
      .map(({ id }) => new ToolMessage({ tool_call_id: id, status: 'error', content: 'The call was cancelled.' }));
    const { messages } = await agent.invoke({ messages: [...answers, { role: 'user', content: 'Hi' }] }, thread);
    return messages.at(-1).content;
  });
  expect(text).toBe('You said: Hi');
});

test('a call that needs approval waits for the pool, and with no hook is an error', async ({ page, server }) => {
  const answers = await page.evaluate(async () => {
    const { pool } = makePool();
    const post = async (scope, name) => {
      const { messages } = await (await makeAgent(scope)).invoke(script({ name: 'guarded_post', args: { name } }));
      return [messages[2].status, messages[2].content];
    };
    const asking = pool.scope({ approve: 'wait' });
    void until(asking, ({ calls }) => calls[0]?.phase === 'awaiting_approval').then(({ calls }) =>
      asking.decide(calls[0].key, { decision: 'approve' }),
    );
    const refusing = pool.scope({ approve: () => ({ decision: 'reject', message: 'No.' }) });
    return [await post(pool, 'unasked'), await post(refusing, 'refused'), await post(asking, 'approved')];
  });
  expect(answers).toEqual([
    ['error', expect.stringContaining('needs an approval')],
    ['error', 'No.'],
    ['success', '200'],
  ]);
  expect(server.hits).toEqual(['approved']);
});

test("LangChain's own interrupts do not work in a browser, which is why approval is the pool's", async ({ page }) => {
  const message = await page.evaluate(async () => {
    const middleware = [humanInTheLoopMiddleware({ interruptOn: { add: true } })];
    const agent = await makeAgent(makePool().pool, { middleware, checkpointer: new MemorySaver() });
    return (await rejection(agent.invoke(script({ name: 'add' }), { configurable: { thread_id: 'one' } }))).message;
  });
  expect(message).toContain('outside the context of a graph');
});

test('progress reaches the custom and the tools streams', async ({ page }) => {
  const chunks = await page.evaluate(async () => {
    const agent = await makeAgent(makePool().pool);
    const release = await hold('progress');
    const input = script({ name: 'wait', args: { lock: 'progress' }, id: 'mine' });
    const chunks = {};
    for await (const [mode, chunk] of await agent.stream(input, { streamMode: ['custom', 'tools'] })) {
      if (mode === 'custom' || chunk.event === 'on_tool_event') chunks[mode] = chunk;
      if (chunks.custom && chunks.tools) release();
    }
    return chunks;
  });
  expect(chunks).toEqual({
    custom: { toolCallId: 'mine', name: 'wait', progress: 'waiting' },
    tools: { event: 'on_tool_event', toolCallId: 'mine', name: 'wait', data: 'waiting' },
  });
});

test('images reach each model in the form that it takes', async ({ page, server }) => {
  await page.evaluate(async () => {
    const { pool } = makePool();
    for (const options of [
      { model: 'anthropic' },
      { model: 'responses', images: 'openai-responses' },
      { images: 'none' },
    ]) {
      await (await makeAgent(pool, options)).invoke(script({ name: 'picture' }));
    }
  });
  const [first, anthropic, , responses, , chat] = server.modelRequests.map(({ body }) => body);
  expect(first.tools[0].input_schema.required).toEqual(['a']);
  expect(anthropic.messages.at(-1).content[0].content).toMatchObject([
    { type: 'text', text: 'A pixel' },
    { type: 'image', source: { media_type: 'image/png', data: expect.stringMatching(/^iVBOR/) } },
  ]);
  expect(responses.input.at(-1).output).toEqual([
    { type: 'input_text', text: 'A pixel' },
    { type: 'input_image', image_url: expect.stringMatching(/^data:image\/png;base64,iVBOR/) },
  ]);
  expect(chat.messages.at(-1).content).toMatch(/^A pixel\n.*left out/);
});

test('the model sees nothing that an output guardrail has not passed', async ({ page, server }) => {
  const statuses = await page.evaluate(async () => {
    const guardrail = (call, { content }) => {
      if (call.name === 'shout') throw new Error(`Cannot judge ${content}`);
      return { reject: 'Withheld.' };
    };
    const agent = await makeAgent(makePool({ guardrails: { output: [guardrail] } }).pool);
    const calls = [
      { name: 'shout', args: { text: 'secret' } },
      { name: 'fail', args: { kind: 'fatal' } },
      { name: 'picture' },
    ];
    return (await agent.invoke(script(...calls))).messages.slice(2, -1).map(({ status }) => status);
  });
  expect(statuses).toEqual(['error', 'error', 'error']);
  expect(JSON.stringify(server.modelRequests[1].body.messages)).not.toMatch(/SECRET|It is fatal|A pixel|iVBOR/);
});

test('a tool invoked with bare arguments gives its content or throws, and a bad option is named', async ({ page }) => {
  const observed = await page.evaluate(async () => {
    const { pool } = makePool();
    const [add, , fail] = await langchainTools(pool);
    const errors = [await rejection(fail.invoke({})), await rejection(langchainTools(pool, { images: true }))];
    return [await add.invoke({ a: 1 }), ...errors.map(({ message }) => message)];
  });
  expect(observed).toEqual(['2', 'The tool failed: It broke', expect.stringContaining('Expected images to be one of')]);
});
