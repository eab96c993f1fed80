import { expect, test } from './fixtures.js';

test('the AI SDK cancels an endless loop and goes on, with ids, progress and errors', async ({ inPage, server }) => {
  const observed = await inPage(async () => {
    const { pool, seen } = makePool();
    const ask = await (await load('frameworks')).aiSdk(pool);
    const script = (...calls) => [{ role: 'user', content: JSON.stringify({ calls }) }];

    const controller = new AbortController();
    void seen({ value: 'spinning' }).then(() => controller.abort());
    const stopped = await ask(script({ name: 'spin', id: 'mine' }), { abortSignal: controller.signal });
    await seen({ type: 'worker_ended', reason: 'killed' });
    const { providerCallId, result } = await seen({ type: 'failed' });

    const next = await ask(script({ name: 'add', args: { a: 1 } }, { name: 'spin_briefly' }, { name: 'picture' }));
    const progress = next.parts.find((part) => part.preliminary && part.toolName === 'spin_briefly').output;
    return [stopped.parts.at(-1).type, providerCallId, result.status, progress, next.text];
  });
  expect(observed).toEqual([
    'abort',
    'mine',
    'cancelled',
    { progress: 'spinning' },
    expect.stringMatching(/^Saw: 2 \| .*The call timed out.* \| .*A pixel.*iVBOR/),
  ]);
  expect(server.modelRequests[0].body.tools[0].function.parameters.required).toEqual(['a']);
});

test('the AI SDK asks for approval before the tool runs', async ({ inPage, server }) => {
  await inPage(async () => {
    window.ask = await (await load('frameworks')).aiSdk(makePool().pool);
    window.messages = [
      { role: 'user', content: JSON.stringify({ calls: [{ name: 'guarded_post', args: { name: 'approved' } }] }) },
    ];
    const { parts, result } = await ask(messages);
    const { approvalId } = parts.find(({ type }) => type === 'tool-approval-request');
    messages.push(...(await result.responseMessages), {
      role: 'tool',
      content: [{ type: 'tool-approval-response', approvalId, approved: true }],
    });
  });
  expect(server.hits).toEqual([]);
  expect(await inPage(async () => (await ask(messages)).text)).toBe('Saw: 200');
  expect(server.hits).toEqual(['approved']);
});

test('the Agents SDK cancels an endless loop and goes on, and a fatal error ends its run', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool, seen } = makePool();
    const run = await (await load('frameworks')).agents(pool);
    const script = (...calls) => JSON.stringify({ calls });

    const controller = new AbortController();
    void seen({ value: 'spinning' }).then(() => controller.abort());
    const stopped = await rejection(run(script({ name: 'spin', id: 'mine' }), { signal: controller.signal }));
    await seen({ type: 'worker_ended', reason: 'killed' });
    const { providerCallId, result } = await seen({ type: 'failed' });

    const next = await run(script({ name: 'add', args: { a: 1 } }, { name: 'fail' }, { name: 'picture' }));
    const fatal = await rejection(run(script({ name: 'fail', args: { kind: 'fatal' } })));
    return [stopped.message, providerCallId, result.status, next.finalOutput, fatal.message];
  });
  expect(observed).toEqual([
    expect.stringMatching(/abort/i),
    'mine',
    'cancelled',
    expect.stringMatching(/^Saw: 2 \| The tool failed: It broke \| .*A pixel.*input_image.*iVBOR/),
    expect.stringContaining('It is fatal'),
  ]);
});

test('the Agents SDK interrupts for approval before the tool runs', async ({ inPage, server }) => {
  await inPage(async () => {
    window.run = await (await load('frameworks')).agents(makePool().pool);
    window.paused = await run(JSON.stringify({ calls: [{ name: 'guarded_post', args: { name: 'approved' } }] }));
    paused.state.approve(paused.interruptions[0]);
  });
  expect(server.hits).toEqual([]);
  expect(await inPage(async () => (await run(paused.state)).finalOutput)).toBe('Saw: 200');
  expect(server.hits).toEqual(['approved']);
});

test('an MCP client gets progress, cancels an endless loop and goes on', async ({ inPage, server }) => {
  const observed = await inPage(async () => {
    const { pool, seen } = makePool();
    const { client, undo } = await (await load('frameworks')).mcp(pool);
    const [declared] = (await client.listTools()).tools;

    const controller = new AbortController();
    let progress;
    const onprogress = (update) => ((progress = update), controller.abort());
    await rejection(client.callTool({ name: 'spin' }, { signal: controller.signal, onprogress }));
    await seen({ type: 'worker_ended', reason: 'killed' });
    const { status } = (await seen({ type: 'failed' })).result;

    const calls = [['add', { a: 1 }], ['add', { a: 'x' }], ['picture'], ['guarded_post', { name: 'unapproved' }]];
    const answers = await Promise.all(calls.map(([name, args]) => client.callTool({ name, arguments: args })));
    undo();
    return { declared, progress, status, answers, left: (await client.listTools()).tools };
  });
  expect(observed).toMatchObject({
    declared: { name: 'add', inputSchema: { required: ['a'] }, annotations: { readOnlyHint: true } },
    progress: { progress: 1, message: 'spinning' },
    status: 'cancelled',
    answers: [
      { content: [{ type: 'text', text: '2' }] },
      { isError: true, content: [{ text: expect.stringContaining('a: ') }] },
      { content: [{ text: 'A pixel' }, { type: 'image', mimeType: 'image/png' }] },
      { isError: true, content: [{ text: expect.stringContaining('needs an approval') }] },
    ],
    left: [],
  });
  expect(server.hits).toEqual([]);
});

test('WebMCP lists and calls the tools, until they are removed', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const undo = await (await load('frameworks')).webMcp(makePool().pool);
    const tools = await document.modelContext.getTools();
    const execute = (name, json) =>
      document.modelContext.executeTool(
        tools.find((tool) => tool.name === name),
        json,
      );
    const answers = [await execute('add', '{"a":1}'), await execute('spin_briefly', '{}')];
    undo();
    return [...answers.map((answer) => JSON.parse(answer)), await document.modelContext.getTools()];
  });
  expect(observed).toMatchObject([
    { content: [{ text: '2' }] },
    { isError: true, content: [{ text: expect.stringContaining('timed out') }] },
    [],
  ]);
});

test('WebMCP follows a scope’s tools as they come and go, until it is undone or disposed', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { webMcp } = await load('frameworks');
    const { pool } = makePool();
    const scope = pool.scope({ tools: ['add'] });
    const undo = await webMcp(scope);
    const { modelContext } = document;
    const names = async () => (await modelContext.getTools()).map(({ name }) => name).join();
    /** Does something, and gives the names once WebMCP has announced a change. */
    async function after(act) {
      const changed = new Promise((resolve) => modelContext.addEventListener('toolchange', resolve));
      act();
      await changed;
      return names();
    }
    const logged = [];
    const failure = gate();
    console.error = (error) => failure.open(logged.push(error.cause.message));
    const addPageTool = (name) => scope.add({ pageTools: { [name]: tool(() => name) } });
    const steps = { first: await names() };

    let remove;
    steps.added = await after(() => (remove = addPageTool('page')));
    const page = (await modelContext.getTools()).at(-1);
    steps.answer = JSON.parse(await modelContext.executeTool(page, '{}')).content[0].text;
    steps.removed = await after(remove);

    // Registered after one microtask, and removed before WebMCP has announced it.
    remove = addPageTool('brief');
    await Promise.resolve();
    steps.brief = (await Promise.all([names(), Promise.resolve().then(remove)]))[0];
    steps.afterBrief = await names();

    remove = scope.add({ worker: () => new Worker('/missing.js') });
    await failure.opened;
    steps.afterFailure = await after(() => (remove(), addPageTool('page')));

    addPageTool('unannounced');
    await Promise.resolve();
    undo();
    addPageTool('late');
    await scope.tools();
    steps.undone = await names();

    await webMcp(scope);
    steps.again = await names();
    steps.disposed = await after(() => scope.dispose());
    return { ...steps, logged };
  });
  expect(observed).toEqual({
    first: 'add',
    added: 'add,page',
    answer: 'page',
    removed: 'add',
    brief: 'add,brief',
    afterBrief: 'add',
    afterFailure: 'add,page',
    undone: '',
    again: 'add,late,page,unannounced',
    disposed: '',
    logged: [expect.stringContaining('worker')],
  });
});

test.describe('live SDKs', () => {
  // Without this permission Chromium hides its addresses behind mDNS names.
  test.use({ permissions: ['microphone'] });

  test('Anam’s and Gemini’s take a scope', async ({ inPage }) => {
    const observed = await inPage(async () => {
      const { anamSdk, geminiSdk } = await load('live');
      const { pool, events } = makePool();
      const { client, startSession } = await anamSdk(pool.scope({ name: 'anam', tools: ['add'] }));
      const anam = await startSession('session');
      await anam.ask('a', 'add', { a: 1 });
      const gemini = await geminiSdk(pool.scope({ name: 'gemini', tools: ['shout'] }), [], { onmessage() {} });
      await gemini.ask('b', 'shout', { text: 'b' });
      return {
        declared: [Object.keys(client.toolCallManager.handlers), gemini.setup.tools[0].functionDeclarations.length],
        answers: [...anam.answers, ...gemini.answers].map(([, text]) => text),
        scopes: events.filter(({ type }) => type === 'finished').map(({ scope }) => scope),
      };
    });
    expect(observed).toEqual({ declared: [['add'], 1], answers: ['2', 'B'], scopes: ['anam', 'gemini'] });
  });
});
