import { PROVIDERS, primes, script, test, user } from './demo-chat-page.js';
import { expect } from './fixtures.js';
import { startServer } from './server.mjs';

const MARKUP = '<img src="/hit/markup" onerror="alert(1)">';

for (const kind of PROVIDERS) {
  test(`${kind}: a conversation through tools and Stop, with the key sent nowhere else`, async ({
    demo,
    page,
    server,
  }) => {
    const keyed = new Set();
    page.on('request', (request) => {
      if (/the-key/.test(JSON.stringify([request.url(), request.headers(), request.postData()])))
        keyed.add(request.url());
    });
    await demo.connect(kind, `${server.url}/model`, ' the-key ');
    await demo.say(script([primes(10), { name: 'nope' }]));
    await expect(demo.lastReply).toContainText('Saw: 4 | There is no tool named "nope"');
    await demo.chips.first().click();
    const sent = JSON.stringify(JSON.parse(await demo.fact('Sent to the model').textContent()));
    expect(JSON.stringify(server.modelRequests[1].body.messages)).toContain(sent);

    await demo.type(script([primes(1e9), primes(10)], { pauseAt: 1 }));
    await expect(demo.chips.nth(2)).toHaveText('count_primes running');
    await demo.play('Stop');
    await demo.say('Still there?');
    await expect(demo.lastReply).toContainText('You said: Still there?');

    expect(server.modelRefusals).toEqual([]);
    expect([...keyed]).toEqual([`${server.url}/model/${kind === 'openai' ? 'chat/completions' : 'v1/messages'}`]);
    expect(JSON.stringify([page.url(), await page.context().storageState({ indexedDB: true })])).not.toContain(
      'the-key',
    );
  });

  test.describe(kind, () => {
    test.use({ failsRequests: true });

    test('each failure says what to do, and the conversation is kept', async ({ demo, page, server }) => {
      const problem = page.getByRole('alert').last();
      const good = `${server.url}/model`;
      const closed = await startServer();
      await closed.close();
      await demo.connect(kind, good);
      await demo.say('First');

      await demo.connect(kind, 'localhost:11434');
      await demo.say('Second');
      await expect(problem).toContainText('full URL');
      await demo.connect(kind, closed.url);
      await demo.play('Send');
      await expect(problem).toContainText('Nothing answers');
      for (const [url, key, advice] of [
        [`${server.url}/model/missing`, '', "Check the endpoint's path"],
        [good, 'wrong-key', 'refused the key'],
        [`${server.url.replace('127.0.0.1', 'localhost')}/model/no-cors`, '', `allow the origin ${server.url}`],
        [`${server.url}/model/moved`, 'the-key', 'redirects'],
      ]) {
        await demo.connect(kind, url, key);
        await demo.play('Try again');
        await expect(problem).toContainText(advice);
      }
      await demo.connect(kind, good);
      await demo.play('Try again');
      await expect(demo.lastReply).toContainText('You said: Second');

      await demo.say(script([{ name: 'sql_write', args: { sql: 'DELETE FROM orders' } }], { breakAt: 0 }));
      await expect(problem).toContainText('broke off');
      await demo.play('Try again');
      await expect(demo.lastReply).toContainText('It did not run');
      expect(server.modelRequests.at(-1).body.messages.find(({ role }) => role === 'user').content).toBe('First');
      expect([server.modelRefusals, server.hits]).toEqual([[], []]);
    });

    test('advice fits the answer, names the URL tried, and is in view', async ({ demo, chat, page, server }) => {
      await page.setViewportSize({ width: 360, height: 640 });
      await demo.connect(kind, `${server.url}/model/`);
      await page.locator(`#${kind}-model`).fill('tiny');
      await demo.say(script([], { text: 'A line.\n\n'.repeat(60) }));
      const error = (status, fields) => ({ status, body: JSON.stringify({ error: fields }) });
      for (const [answer, advice] of [
        [error(402, { message: 'Insufficient Balance' }), 'out of credit'],
        [error(429, { type: 'insufficient_quota', message: 'You exceeded your current quota' }), 'out of credit'],
        [error(400, { message: 'Your credit balance is too low' }), 'out of credit'],
        [error(429, { message: 'Rate limit reached' }), 'Wait, and try again'],
        [error(404, { message: 'model "tiny" not found' }), 'no model named tiny'],
        [error(400, { message: 'tiny does not support tools' }), 'can call tools'],
        [error(400, { message: 'Unsupported value' }), 'for the reason below'],
        [{ status: 200, type: 'text/html', body: '<!doctype html>\n<title>Sign in</title>' }, 'a web page'],
        [error(200, 'Unexpected endpoint or method'), /not a model's stream.*Unexpected endpoint/s],
      ]) {
        server.modelAnswer = answer;
        const sent = page.waitForRequest((request) => request.method() === 'POST');
        await demo.say('Hello');
        await expect(chat.problem).toContainText(advice);
        expect(await chat.problem.textContent()).toContain(`Tried: ${(await sent).url()}\n`);
        await expect(chat.problem).toBeInViewport({ ratio: 0.99 });
      }
    });

    test('a problem comes into view though the user has scrolled away', async ({ demo, chat, page, server }) => {
      await page.setViewportSize({ width: 360, height: 640 });
      await demo.connect(kind, `${server.url}/model`);
      await demo.type(script([primes(10)], { text: 'A line.\n\n'.repeat(60), pauseAt: 0, breakAt: 0 }));
      await expect(demo.lastReply.locator('p').last()).toBeInViewport();
      await demo.log.evaluate((log) => log.scrollTo(0, 0));
      await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      await chat.resume();
      await expect(chat.problem).toBeInViewport({ ratio: 0.99 });
    });

    test('Try again uses the model on screen', async ({ demo, chat, page, server }) => {
      server.modelAnswer = { status: 500 };
      await demo.connect(kind, `${server.url}/model`);
      await demo.say('Hello');
      await page.locator(`#${kind}-model`).fill('');
      await demo.play('Try again');
      await expect(chat.problem).toContainText('Enter the name of a model');
      await page.locator(`#${kind}-model`).fill('second');
      await demo.play('Try again');
      expect([server.modelRequests.at(-1).body.model, chat.sent()]).toEqual(['second', [user('Hello')]]);

      server.modelAnswer = undefined;
      const other = PROVIDERS.find((provider) => provider !== kind);
      await demo.connect(other, `${server.url}/model`);
      await page.locator(`#${other}-model`).fill('third');
      await demo.play('Try again');
      await expect(demo.lastReply).toContainText(/^third.*You said: Hello/);
      await expect(page.locator('.prompt')).toHaveText(['Hello']);
    });

    test('a message that is too long, or refused, does not spoil the next', async ({ demo, chat, server }) => {
      server.contextChars = 5_000;
      await demo.connect(kind, `${server.url}/model`);
      await demo.say('First');
      await demo.say('word '.repeat(2_000));
      await expect(chat.problem).toContainText('Your last message');
      server.modelAnswer = { status: 400, body: '{"error":{"message":"The prompt was filtered"}}' };
      await demo.say('Rude');
      server.modelAnswer = undefined;
      await demo.say('Hi');
      await expect(demo.lastReply).toContainText('You said: Hi');
      expect(chat.sent().filter(({ role }) => role === 'user')).toEqual([user('First'), user('Hi')]);
    });

    test('a chat that outgrows the model loses its oldest turns', async ({ demo, chat, server }) => {
      await demo.connect(kind, `${server.url}/model`);
      const prompts = [10, 20, 30, 40].map((below) => script([primes(below)]));
      for (const prompt of prompts) await demo.say(prompt);
      server.contextChars = JSON.stringify(chat.sent()).length;
      await demo.say('More');
      await expect(chat.problem).toContainText('older half');
      await demo.say('Hi');
      await expect(demo.lastReply).toContainText('You said: Hi');
      expect(chat.sent()).not.toContainEqual(user(prompts[0]));
      expect(chat.sent()).toContainEqual(user(prompts[3]));
      expect(JSON.stringify(chat.sent()), 'a thought is signed for the turns before it').not.toContain('signature');
      expect(server.modelRefusals).toEqual([]);
    });

    for (const [when, pauseAfter, minutes, hint] of [
      ['before its headers', 0, 5, 'can take minutes to load'],
      ['in mid-stream', kind === 'openai' ? 10 : 8, 2, 'press Stop'],
    ]) {
      test(`an endpoint that goes silent ${when} is waited for, then given up`, async ({
        demo,
        chat,
        page,
        server,
      }) => {
        await page.clock.install();
        await demo.connect(kind, `${server.url}/model`);
        await demo.type(script([], { text: 'One two three & four five six', pieceChars: 2, pauseAfter }));
        await expect.poll(() => server.modelRequests.length).toBe(1);
        if (pauseAfter) await expect(demo.lastReply).toContainText(kind === 'openai' ? 'four' : 'Let me see');
        await page.clock.fastForward((minutes - 1) * 60_000);
        await expect(chat.status).toHaveText(new RegExp(`^Waiting for .* \\d+ s\\. .*${hint}`));
        await page.clock.fastForward(60_000);
        await expect(chat.problem).toContainText(`sent nothing for ${minutes} minutes`);
        await expect(chat.status).toHaveCount(0);

        await chat.resume();
        await demo.play('Try again');
        await expect(demo.lastReply).toContainText(/five six|You said: Go on/);
        expect(server.modelRefusals).toEqual([]);
      });
    }
  });
}

test.describe(() => {
  test.use({ failsRequests: true });

  test('an endpoint without /v1 is told so, and one with it is not', async ({ demo, chat, server }) => {
    await demo.connect('openai', `${server.url}/model/missing`);
    await demo.say('Hello');
    await expect(chat.problem).toContainText(`most end in /v1. Tried: ${server.url}/model/missing/chat/completions`);
    await demo.connect('openai', `${server.url}/model/missing/v1`);
    await demo.play('Try again');
    await expect(chat.problem).toContainText("Check the endpoint's path. Tried");
  });
});

test('a reply with no text and no calls gets a note', async ({ demo, server }) => {
  await demo.connect('openai', `${server.url}/model`);
  await demo.say('Hello');
  await expect(demo.log).not.toContainText('no text');
  await demo.say(script([], { text: '' }));
  await expect(demo.log).toContainText('no text');
});

test('markup from a model or a tool is shown as text', async ({ demo, page, server }) => {
  await demo.connect('openai', `${server.url}/model`);
  const calls = [
    { name: 'run_javascript', id: MARKUP, args: { code: `return '${MARKUP}'` } },
    { name: 'draw_chart', args: { title: MARKUP, bars: [{ label: MARKUP, value: -1 }] } },
    { name: 'sql_write', args: { sql: MARKUP } },
    { name: MARKUP },
  ];
  await demo.type(script(calls, { text: MARKUP }));
  await demo.play('Approve');
  await demo.chips.first().click();
  for (const shown of [
    demo.lastReply,
    demo.fact('callId'),
    demo.fact('Result'),
    demo.chips.last(),
    page.locator('.chart'),
  ]) {
    await expect(shown).toContainText(MARKUP);
  }
  await expect(page.locator('main img')).toHaveCount(0);
  expect(server.hits).toEqual([]);
});
