import { expect, test } from './fixtures.js';

// Without this permission Chromium hides its addresses behind mDNS names.
test.use({ permissions: ['microphone'] });

for (const name of ['anam', 'openaiRealtime', 'geminiLive']) {
  test(`${name}: a result, an error, a timeout, an interruption and a reconnect`, async ({ inPage }) => {
    const observed = await inPage(async (which) => {
      const { connect } = await load('live');
      const { pool, seen } = makePool();
      const first = await connect(pool, which);
      await first.ask('result', 'add', { a: 1 });
      await first.ask('error', 'fail');
      await first.ask('timeout', 'spin_briefly');

      first.say(first.call('interrupted', 'spin'));
      const { worker } = await seen({ type: 'started', callId: 'interrupted' });
      first.say(first.interrupt('interrupted'));
      await seen({ type: 'worker_ended', worker });
      if (which === 'openaiRealtime') await first.answered(4);
      await first.ask('after', 'add', { a: 2 });

      const release = await hold('old');
      first.say(first.call('reused', 'wait', { lock: 'old' }));
      const old = await seen({ value: 'waiting' });
      first.far.close();
      const second = await connect(pool, which);
      const { result } = await seen({ type: 'failed', key: old.key });
      release();
      await second.ask('reused', 'add', { a: 3 });
      await second.ask('last', 'add', { a: 4 });
      return [first.answers, result.status, second.answers];
    }, name);
    expect(observed).toEqual([
      [
        ['result', '2'],
        ['error', expect.stringContaining('The tool failed: It broke')],
        ['timeout', expect.stringContaining('timed out after 200 ms')],
        ...(name === 'openaiRealtime' ? [['interrupted', expect.stringContaining('The call was cancelled.')]] : []),
        ['after', '3'],
      ],
      'cancelled',
      [
        ['reused', '4'],
        ['last', '5'],
      ],
    ]);
  });

  test(`${name}: 10,000 calls leave no growing state`, { tag: '@devtools' }, async ({ inPage, page }) => {
    test.slow();
    await inPage(async (which) => {
      const engine = await (await load('live')).connect(makePool({ record: false }).pool, which);
      let sent = 0;
      window.callMany = async (count) => {
        for (const end = sent + count; sent < end; engine.answers.length = 0) {
          for (let n = 0; n < 100; n++) engine.say(engine.call(`${sent++}`.padStart(100, '0'), 'add', { a: n }));
          await engine.answered(100);
        }
      };
    }, name);
    const devtools = await page.context().newCDPSession(page);
    const heapAfter = async (count) => {
      await inPage((calls) => callMany(calls), count);
      await devtools.send('HeapProfiler.collectGarbage');
      return (await devtools.send('Runtime.getHeapUsage')).usedSize;
    };
    const warm = await heapAfter(3_000);
    // Keeping only their ids would take over a megabyte.
    expect((await heapAfter(10_000)) - warm).toBeLessThan(400_000);
  });
}

test('a result too large for a real data channel is cut, and arrives', async ({ inPage }) => {
  const [[, text]] = await inPage(async () => {
    const engine = await (await load('live')).connect(makePool({ maxOutputChars: Infinity }).pool, 'anam');
    await engine.ask('large', 'huge');
    return engine.answers;
  });
  expect(text).toMatch(/^{"text":"x{30000,}\n\[\d+ characters cut]\nx+","big":"1"}$/);
});

test('the Anam bridge answers through the real SDK, once, and never into a later session', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool, seen, events } = makePool({ maxOutputChars: Infinity });
    const { client, undo, startSession } = await (await load('live')).anamSdk(pool);
    const first = await startSession('session');
    first.say(first.event('toolCallStarted', 'server', { tool_name: 'add', tool_type: 'server' }));
    first.say(first.call('result', 'add', { a: 1 }));
    await first.ask('result', 'add', { a: 1 });
    await first.ask('timeout', 'spin_briefly');
    await first.ask('large', 'huge');

    first.say(first.call('failed', 'spin'));
    await seen({ type: 'started', callId: 'failed' });
    first.say(first.interrupt('failed', 'spin'), first.call('outlives', 'spin'));
    await seen({ type: 'started', callId: 'outlives' });
    await client.stopStreaming();

    const second = await startSession('next');
    second.say(second.event('toolCallStarted', 'new', { tool_name: 'add', arguments: { a: 2 }, session_id: 'next' }));
    await second.answered(1);
    undo();
    return {
      answers: [first, second].map(({ answers }) => answers.map(([id, text]) => [id, text.slice(0, 50)])),
      ended: events.filter((event) => event.result).map(({ callId, result }) => `${callId} ${result.status}`),
      handlers: Object.keys(client.toolCallManager.handlers),
    };
  });
  expect(observed).toEqual({
    answers: [
      [
        ['result', '2'],
        ['timeout', expect.stringContaining('error: Error in handler: The call timed out')],
        ['large', expect.stringContaining('xxx')],
      ],
      [['new', '3']],
    ],
    ended: ['result ok', 'timeout timeout', 'large ok', 'failed cancelled', 'outlives cancelled', 'new ok'],
    handlers: [],
  });
});

test('an Anam client’s listeners hear one outcome of each call', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool, seen } = makePool();
    const { client, undo, startSession } = await (await load('live')).anamSdk(pool);
    const heard = [];
    client.addListener('TOOL_CALL_COMPLETED', ({ toolCallId, result }) => heard.push(`${toolCallId}: ${result}`));
    client.addListener('TOOL_CALL_FAILED', ({ toolCallId }) => heard.push(`${toolCallId} failed`));
    client.addListener('TOOL_CALL_COMPLETED', ({ toolCallId }) => toolCallId === 'throws' && JSON.parse('{'));
    const { say, ask, call, event, interrupt, answers, answered } = await startSession('session');
    const completed = (id, name, fields) =>
      event('toolCallCompleted', id, { tool_name: name, result: 'engine', ...fields });

    await ask('alone', 'add', { a: 1 });
    await ask('echoed', 'add', { a: 2 });
    say(completed('echoed', 'add'));
    await ask('broken', 'fail');
    await ask('broken_echoed', 'fail');
    say(interrupt('broken_echoed', 'fail'), completed('broken_echoed', 'fail'), completed('broken_echoed', 'fail'));

    // Fire-and-forget: the engine is through with these while their tools still run.
    const release = await hold('forgotten');
    say(call('forgotten', 'wait', { lock: 'forgotten' }), completed('forgotten', 'wait'));
    say(call('forgotten_broken', 'spin_briefly'), completed('forgotten_broken', 'spin_briefly'));
    await answered(5);
    release();
    await answered(6);

    say(call('given_up', 'spin'), interrupt('given_up', 'spin'));
    await seen({ type: 'failed', callId: 'given_up' });
    say(completed('server', 'add', { tool_type: 'server' }), completed('foreign', 'not_in_pool'));
    await ask('throws', 'add', { a: 3 });
    await ask('last', 'add', { a: 4 });

    undo();
    say(completed('last', 'add'));
    await new Promise((resolve) => client.addListener('TOOL_CALL_COMPLETED', resolve));
    return { heard, answered: answers.map(([id]) => id).join(' ') };
  });
  expect(observed).toEqual({
    heard: [
      'alone: 2',
      'echoed: 3',
      'broken failed',
      'broken_echoed failed',
      'forgotten_broken failed',
      expect.stringMatching(/^forgotten: (?!engine)/),
      'given_up failed',
      'server: engine',
      'foreign: engine',
      'throws: 4',
      'last: 5',
      'last: engine',
    ],
    answered: 'alone echoed broken broken_echoed forgotten_broken forgotten throws last',
  });
});

test('Gemini Live answers through the real SDK’s session, whose callbacks still hear everything', async ({
  inPage,
}) => {
  const observed = await inPage(async () => {
    const { pool, seen } = makePool({ maxOutputChars: Infinity });
    const heard = [];
    const callbacks = { onopen: () => heard.push('open'), onmessage: (message) => heard.push(...Object.keys(message)) };
    const early = { toolCall: { functionCalls: [{ id: 'early', name: 'add', args: { a: 1 } }] } };
    const engine = await (await load('live')).geminiSdk(pool, early, callbacks);
    await engine.answered(1);
    engine.say({ serverContent: { turnComplete: true } });
    await engine.ask('error', 'fail');
    engine.say(engine.call('interrupted', 'spin'));
    await seen({ type: 'started', callId: 'interrupted' });
    engine.say(engine.interrupt('interrupted'));
    await seen({ type: 'failed', callId: 'interrupted' });
    await engine.ask(undefined, 'add', { a: 2 });
    await engine.ask('large', 'shout', { text: 'x'.repeat(100_000) });
    const [, large] = engine.answers.pop();
    return {
      declared: engine.setup.tools[0].functionDeclarations.find(({ name }) => name === 'add'),
      answers: engine.answers,
      isWhole: large === 'X'.repeat(100_000),
      heard: heard.sort(),
    };
  });
  expect(observed).toMatchObject({
    declared: { parametersJsonSchema: { required: ['a'] } },
    answers: [
      ['early', '2'],
      ['error', 'error: The tool failed: It broke'],
      [undefined, '3'],
    ],
    isWhole: true,
    heard: ['open', 'serverContent', 'setupComplete', ...Array(5).fill('toolCall'), 'toolCallCancellation'],
  });
});

for (const closer of ['session', 'far']) {
  test(`closing the Gemini SDK’s socket cancels its calls (${closer})`, async ({ inPage }) => {
    const status = await inPage(async (which) => {
      const { pool, seen } = makePool();
      const closed = gate();
      const engine = await (await load('live')).geminiSdk(pool, [], { onmessage() {}, onclose: closed.open });
      engine.say(engine.call('a', 'spin'));
      await seen({ type: 'started' });
      engine[which].close();
      await closed.opened;
      return (await seen({ type: 'failed' })).result.status;
    }, closer);
    expect(status).toBe('cancelled');
  });
}

test('a Gemini SDK session that does not open rejects with the SDK’s error', async ({ inPage }) => {
  const message = await inPage(async () => {
    const connecting = (await load('live')).geminiSdk(makePool().pool, undefined, { onmessage() {} });
    return (await rejection(connecting)).message;
  });
  expect(message).toContain('closed before setup completed');
});
