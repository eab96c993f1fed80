import { expect, test } from './fixtures.js';

test('the openai client completes a conversation through a success, a throw, a timeout and an abort', async ({
  inPage,
  server,
}) => {
  const [mixed, stopped, after, unpaired] = await inPage(async () => {
    const { client, converse } = await load('openai-whole');
    const { pool, seen } = makePool();
    const messages = [];
    const say = (content, signal) => (messages.push({ role: 'user', content }), converse(pool, messages, signal));

    const add = { name: 'add', args: { a: 2, b: 3 } };
    const answers = [await say(JSON.stringify({ calls: [add, { name: 'fail', id: '' }, { name: 'spin_briefly' }] }))];
    const controller = new AbortController();
    void seen({ name: 'spin', value: 'spinning' }).then(() => controller.abort());
    answers.push(await say(JSON.stringify({ calls: [{ name: 'spin' }, add] }), controller.signal));
    answers.push(await say('Go on'));

    const withoutOneAnswer = messages.toSpliced(3, 1);
    const refusal = await rejection(client.chat.completions.create({ model: 'stand-in', messages: withoutOneAnswer }));
    return [...answers, refusal.status];
  });
  expect(mixed).toMatch(/^Saw: 5 \| The tool failed: It broke \| The call timed out after 200 ms/);
  expect([stopped, after, unpaired]).toEqual(['AbortError', 'You said: Go on', 400]);
  expect(server.modelRefusals).toEqual([expect.stringContaining('did not have response messages')]);
  expect(server.modelRequests[0].body.tools[0].function).toMatchObject({
    name: 'add',
    parameters: { required: ['a'] },
  });
});

for (const client of ['openaiChat', 'openaiResponses', 'anthropic', 'anthropic helper', 'gemini']) {
  test(`${client} finishes a streamed conversation with parallel calls, a timeout, aborts and a break`, async ({
    inPage,
    server,
  }) => {
    const answers = await inPage(async (which) => {
      const { pool, seen } = makePool();
      const say = (await load('clients')).conversation(which, pool);
      const abortAt = (fields) => {
        const controller = new AbortController();
        void seen(fields).then(() => controller.abort());
        return controller.signal;
      };
      const add = { name: 'add', args: { a: 2, b: 3 } };
      const post = { name: 'post', args: { name: 'must-not-run' } };
      return [
        await say({ calls: [add, { name: 'spin_briefly' }, { name: 'fail' }] }),
        await say({ calls: [{ name: 'spin' }, { name: 'picture' }] }, abortAt({ name: 'spin', value: 'spinning' })),
        await say({ calls: [add, post, post], pauseAt: 2 }, abortAt({ type: 'finished', batch: 4 })),
        await say({ calls: [post, post], breakAt: 1 }),
        await say('Go on'),
      ];
    }, client);
    expect(answers).toEqual([
      expect.stringMatching(/^Saw: 5 \| The call timed out .* \| The tool failed: It broke$/),
      'AbortError',
      'AbortError',
      'BatchError',
      'You said: Go on',
    ]);
    expect([server.modelRefusals, server.hits]).toEqual([[], []]);
  });
}

for (const client of ['openaiChat', 'openaiResponses', 'anthropic']) {
  test(`${client} goes on after broken arguments and illegal names`, async ({ inPage, server }) => {
    const answer = await inPage(async (which) => {
      const say = (await load('clients')).conversation(which, makePool().pool);
      const calls = [{ name: 'add', args: '{"a": 2, "b":' }, { name: '' }, { name: 'no such tool!' }];
      return say({ calls: [...calls, { name: 'add', args: { a: 2, b: 3 } }] });
    }, client);
    expect(answer.split(' | ')).toHaveLength(4);
    expect(answer).toMatch(/^Saw: .* \| 5$/s);
    expect(server.modelRefusals).toEqual([]);
  });
}

for (const helper of ['chat.completions.parse', 'responses.parse']) {
  test(`a reply from ${helper} goes back without its parsed copies`, async ({ inPage, server }) => {
    const [reply, ...endings] = await inPage(async (which) => {
      const { parsedRound } = await load('openai-whole');
      return parsedRound(which, makePool().pool, { calls: [{ name: 'add', args: { a: 2, b: 3 } }] });
    }, helper);
    expect(reply).toMatch(/"parsed_arguments"/);
    expect(reply).toMatch(/"parsed"/);
    expect([endings, server.modelRefusals]).toEqual([['calls', 'done'], []]);
  });
}
