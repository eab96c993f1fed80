import { buildPage } from './build-pages.mjs';
import { expect, test } from './fixtures.js';

// A page of its own, so that no other test waits for the client to be bundled.
test.beforeAll(() => buildPage('e2e/pages/ag-ui', '../../../.build/ag-ui'));
test.beforeEach(({ page, server }) => page.goto(`${server.url}/ag-ui/`));
test.afterEach(({ server }) => expect(server.modelRefusals).toEqual([]));

const CANCELLED = expect.stringContaining('cancelled');

test('an agent gets a success, a repair, a throw and a killed loop, beside its own tool', async ({ page, server }) => {
  const { outcome, answers } = await page.evaluate(async () => {
    const { pool, seen } = makePool();
    const { say, answers } = chat(pool.scope({ tools: ['add', 'fail', 'spin_briefly', 'post'] }));
    const calls = [
      { name: 'add', args: { a: 1 }, id: 'mine' },
      { name: 'add', args: '{a: 2,}' },
      { name: 'fail' },
      { name: 'spin_briefly' },
      { name: 'post', args: { name: 'twice' }, result: 'Posted by the server' },
    ];
    const outcome = await say(
      { calls },
      { context: [{ description: 'page', value: 'home' }], forwardedProps: { a: 1 } },
    );
    await seen({ type: 'worker_ended', reason: 'killed' });
    await seen({ type: 'finished', providerCallId: 'mine' });
    return { outcome, answers: answers() };
  });
  expect(outcome).toMatchObject({ ending: 'done', result: 'finished', newMessages: { length: 7 } });
  expect(outcome.text).toMatch(
    /^Saw: 2 \| 3 \| The tool failed: It broke \| The call timed out.* \| Posted by the server$/,
  );
  expect(answers.map(({ error }) => error)).toEqual([
    undefined,
    undefined,
    answers[2].content,
    answers[3].content,
    undefined,
  ]);
  expect(server.hits).toEqual([]);
  const { tools, messages, context, forwardedProps } = server.modelRequests[1].body;
  expect(tools).toMatchObject([{ name: 'add', parameters: { required: ['a'] } }, {}, {}, {}]);
  expect(messages[1].toolCalls[1].function.arguments).toBe('{"a":2}');
  expect([context[0].value, forwardedProps]).toEqual(['home', { a: 1 }]);
});

test("a name that the pool lacks is the server's, unless the server leaves it to the frontend", async ({ page }) => {
  const observed = await page.evaluate(async () => {
    const { pool } = makePool();
    const calls = [{ name: 'Add', args: { a: 1 }, id: 'one' }];
    const unnamed = chat(pool);
    const { ending } = await unnamed.say({ calls });
    const named = await chat(pool).say({ calls, end: { type: 'success', pendingToolCallIds: ['one'] } });
    return [ending, unnamed.answers().length, (await unnamed.say('Hi')).text, named.text];
  });
  expect(observed).toEqual(['done', 0, 'You said: Hi', 'Saw: 2']);
});

test("a snapshot's calls run if they are of this turn, and not otherwise", async ({ page, server }) => {
  const text = await page.evaluate(async () => {
    const posting = (id) => ({
      id: `${id}-turn`,
      role: 'assistant',
      toolCalls: [{ id, type: 'function', function: { name: 'post', arguments: JSON.stringify({ name: id }) } }],
    });
    const { say } = chat(makePool().pool);
    const before = [posting('old')];
    return (await say({ snapshot: { before, after: [posting('new')] } })).text;
  });
  expect([text, server.hits]).toEqual(['Saw: 200', ['new']]);
});

for (const how of ['signal', 'abortRun', 'dispose']) {
  test(`Stop by ${how} kills a loop, makes no further request and leaves a valid history`, async ({ page, server }) => {
    const stopped = await page.evaluate(async (how) => {
      const { pool, seen } = makePool();
      const scope = pool.scope();
      const { agent, say, answers } = chat(scope);
      const controller = new AbortController();
      const stop = {
        signal: () => controller.abort('Stop'),
        abortRun: () => agent.abortRun(),
        dispose: () => scope.dispose(),
      };
      void seen({ value: 'spinning' }).then(stop[how]);
      const { ending } = await say({ calls: [{ name: 'spin' }] }, { signal: controller.signal });
      await seen({ type: 'worker_ended', reason: 'killed' });
      window.next = chat(pool, agent.messages);
      return [ending, answers()[0].error, agent.messages.map(({ role }) => role)];
    }, how);
    expect(stopped).toEqual(['cancelled', CANCELLED, ['user', 'assistant', 'tool']]);
    expect(server.modelRequests).toHaveLength(1);
    expect(await page.evaluate(async () => (await next.say('Hi')).text)).toBe('You said: Hi');
  });
}

test('a message sent straight after Stop waits for it, and one sent without Stop is refused', async ({ page }) => {
  const observed = await page.evaluate(async () => {
    const { pool, seen } = makePool();
    const { agent, say } = chat(pool);
    const first = say({ calls: [{ name: 'spin' }] });
    await seen({ value: 'spinning' });
    const { message } = await rejection(runAgUi(pool, agent));
    agent.abortRun();
    const second = say('Hi');
    return [message, (await first).ending, (await second).text];
  });
  expect(observed).toEqual([expect.stringContaining('already running'), 'cancelled', 'You said: Hi']);
});

const CUT_OFF = [
  { name: 'post', args: { name: 'whole' } },
  { name: 'search_on_server' },
  { name: 'post', args: { name: 'half' }, cut: true },
];

for (const [when, calls] of [
  ['a call', CUT_OFF],
  ['the first word', undefined],
]) {
  test(`Stop in the middle of ${when} hangs up, runs nothing and leaves a valid history`, async ({ page, server }) => {
    const ending = await page.evaluate(async (calls) => {
      window.talk = chat(makePool().pool);
      const controller = new AbortController();
      talk.agent.subscribe({ onCustomEvent: () => controller.abort() });
      return (await talk.say({ calls, end: 'stall' }, { signal: controller.signal })).ending;
    }, calls);
    await server.hit('hung-up');
    expect([ending, server.modelRequests.length]).toEqual(['cancelled', 1]);
    expect(await page.evaluate(async () => (await talk.say('Hi')).text)).toBe('You said: Hi');
    expect(server.hits).toEqual(['hung-up']);
  });
}

for (const [end, message] of [
  ['error', 'The model is overloaded'],
  ['drop', 'ended before its run had finished'],
]) {
  test(`a run that does not finish (${end}) rejects, and its calls are answered without running`, async ({
    page,
    server,
  }) => {
    const observed = await page.evaluate(
      async (script) => {
        const { say, answers } = chat(makePool().pool);
        const { message } = await rejection(say(script));
        return [message, answers().map(({ error }) => error), (await say('Hi')).text];
      },
      { calls: CUT_OFF, end },
    );
    expect(observed).toEqual([expect.stringContaining(message), [CANCELLED, CANCELLED, CANCELLED], 'You said: Hi']);
    expect(server.hits).toEqual([]);
  });
}

test('a run that the server cancels runs nothing, and an aborted signal sends nothing', async ({ page, server }) => {
  const observed = await page.evaluate(async () => {
    const { say, answers } = chat(makePool().pool);
    const byServer = await say({ calls: [{ name: 'post', args: { name: 'late' } }], end: { type: 'cancelled' } });
    return [byServer.ending, answers()[0].error, (await say('Hi', { signal: AbortSignal.abort() })).ending];
  });
  expect(observed).toEqual(['cancelled', CANCELLED, 'cancelled']);
  expect([server.modelRequests.length, server.hits]).toEqual([1, []]);
});

test('the unanswered calls of a restored chat are cancelled, and never run again', async ({ page, server }) => {
  const observed = await page.evaluate(async () => {
    const { pool, seen } = makePool();
    const before = chat(pool);
    void before.say({ calls: [{ name: 'spin' }, { name: 'search_on_server' }] });
    await seen({ value: 'spinning' });
    const saved = JSON.stringify(before.agent.messages);
    pool.dispose();

    const fresh = makePool();
    const { agent, say, answers } = chat(fresh.pool, JSON.parse(saved));
    const { text } = await say('Hi');
    const ran = fresh.events.some(({ type }) => type === 'queued');
    return [text, ran, answers().map(({ error }) => error), agent.messages.map(({ role }) => role).join()];
  });
  expect(observed).toEqual(['You said: Hi', false, [CANCELLED, CANCELLED], 'user,assistant,tool,tool,user,assistant']);
  expect(server.modelRequests).toHaveLength(2);
});

test('maxSteps bounds an agent that never stops calling, and the last calls are answered', async ({ page, server }) => {
  const observed = await page.evaluate(async () => {
    const { say, answers } = chat(makePool().pool);
    const { ending } = await say({ calls: [{ name: 'count' }], forever: true }, { maxSteps: 3 });
    return [ending, answers().map(({ content }) => content)];
  });
  expect(observed).toEqual(['max_steps', ['1', '2', '3']]);
  expect(server.modelRequests).toHaveLength(3);
});

test('a call that needs approval waits for the pool, and with no hook is an error', async ({ page, server }) => {
  const answers = await page.evaluate(async () => {
    const { pool } = makePool();
    const post = async (scope, name) => {
      const { say, answers } = chat(scope);
      await say({ calls: [{ name: 'guarded_post', args: { name } }] });
      return [answers()[0].content, answers()[0].error];
    };
    const asking = pool.scope({ approve: 'wait' });
    void until(asking, ({ calls }) => calls[0]?.phase === 'awaiting_approval').then(({ calls }) =>
      asking.decide(calls[0].key, { decision: 'approve' }),
    );
    return [await post(pool, 'unasked'), await post(asking, 'approved')];
  });
  const refused = expect.stringContaining('approval that was not given');
  expect(answers).toEqual([
    [refused, refused],
    ['200', undefined],
  ]);
  expect(server.hits).toEqual(['approved']);
});

test("the server's interrupt holds its calls until it is resumed", async ({ page, server }) => {
  const paused = await page.evaluate(async () => {
    window.pool = makePool().pool;
    window.talk = chat(pool);
    const end = { type: 'interrupt', interrupts: [{ id: 'ask', reason: 'tool_call', toolCallId: 'held' }] };
    const { ending } = await talk.say({ calls: [{ name: 'post', args: { name: 'resumed' }, id: 'held' }], end });
    return [ending, (await rejection(runAgUi(pool, talk.agent))).message, talk.answers()];
  });
  expect([paused, server.hits]).toEqual([['interrupted', expect.stringContaining('pending interrupt'), []], []]);
  const resume = [{ interruptId: 'ask', status: 'resolved', payload: true }];
  const { newMessages } = await page.evaluate((resume) => runAgUi(pool, talk.agent, { resume }), resume);
  expect([newMessages.at(-1).content, server.hits]).toEqual(['Saw: 200', ['resumed']]);
});

test('progress is an activity message while its call runs', async ({ page }) => {
  const observed = await page.evaluate(async () => {
    const { agent, say } = chat(makePool().pool);
    const release = await hold('progress');
    let shown;
    agent.subscribe({
      onMessagesChanged({ messages }) {
        shown ??= messages.find(({ role }) => role === 'activity');
        if (shown) release();
      },
    });
    const { text } = await say({
      calls: [
        { name: 'add', args: { a: 1 } },
        { name: 'wait', args: { lock: 'progress' }, id: 'mine' },
      ],
    });
    return [shown, text, agent.messages.some(({ role }) => role === 'activity')];
  });
  expect(observed).toMatchObject([
    { activityType: 'tool_progress', content: { toolCallId: 'mine', name: 'wait', progress: 'waiting' } },
    'Saw: 2 | released',
    false,
  ]);
});

test('images go to a server that takes them, and an older one is told that they were left out', async ({
  page,
  server,
}) => {
  await page.evaluate(async () => {
    const { pool } = makePool();
    for (const old of [false, true]) await chat(pool).say({ calls: [{ name: 'picture' }], old });
  });
  const [, current, , old] = server.modelRequests.map(({ body }) => body.messages.at(-1).content);
  expect(current).toEqual([
    { type: 'text', text: 'A pixel' },
    { type: 'image', source: { type: 'data', mimeType: 'image/png', value: expect.stringMatching(/^iVBOR/) } },
  ]);
  expect(old).toMatch(/^A pixel\n.*left out.*AG-UI 1\.0/);
});

test('an escalation ends the loop, and the server sees nothing that a guardrail has not passed', async ({
  page,
  server,
}) => {
  const observed = await page.evaluate(async () => {
    const guardrail = (call, { content }) => {
      if (call.name === 'shout') throw new Error(`Cannot judge ${content}`);
      return { reject: 'Withheld.' };
    };
    const { say } = chat(makePool({ guardrails: { output: [guardrail] } }).pool);
    const { text } = await say({ calls: [{ name: 'fail' }, { name: 'picture' }] });
    const { name } = await rejection(say({ calls: [{ name: 'shout', args: { text: 'secret' } }] }));
    return [text, name, (await say('Hi')).text];
  });
  expect(observed).toEqual(['Saw: Withheld. | Withheld.', 'BatchError', 'You said: Hi']);
  expect(server.modelRequests).toHaveLength(4);
  expect(JSON.stringify(server.modelRequests.at(-1).body.messages)).not.toMatch(/SECRET|It broke|A pixel|iVBOR/);
});

test('Stop ends an agent that has no abortRun of its own', async ({ page }) => {
  const ending = await page.evaluate(async () => {
    const inner = new HttpAgent({ url: '/agent' });
    class Relay extends AbstractAgent {
      run = (input) => inner.run(input);
    }
    const content = JSON.stringify({ end: 'stall' });
    const agent = new Relay({ initialMessages: [{ id: 'first', role: 'user', content }] });
    const controller = new AbortController();
    agent.subscribe({ onCustomEvent: () => controller.abort() });
    return (await runAgUi(makePool().pool, agent, { signal: controller.signal })).ending;
  });
  expect(ending).toBe('cancelled');
});

test('a wrong agent or option is named', async ({ page }) => {
  const messages = await page.evaluate(async () => {
    const { pool } = makePool();
    const attempts = [['/agent'], [{ runAgent() {} }], [chat(pool).agent, { maxSteps: 0 }]];
    return Promise.all(attempts.map(async (args) => (await rejection(runAgUi(pool, ...args))).message));
  });
  expect(messages).toEqual([
    'Expected agent to be an AG-UI agent, got "/agent"',
    expect.stringContaining('needs @ag-ui/client 1 or later'),
    'Expected maxSteps to be a whole number above 0, got 0',
  ]);
});
