import { test } from './demo-page.js';
import { expect } from './fixtures.js';
import { startServer } from './server.mjs';

const MARKUP = '<img src="/hit/markup" onerror="alert(1)">';
const primes = (below) => ({ name: 'count_primes', args: { below } });
const script = (calls, fields) => JSON.stringify({ calls, ...fields });

for (const kind of ['openai', 'anthropic']) {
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
      expect(server.modelRequests.at(-1).body.messages[0].content).toBe('First');
      expect([server.modelRefusals, server.hits]).toEqual([[], []]);
    });
  });
}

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
