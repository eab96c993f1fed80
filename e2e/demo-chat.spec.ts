// A turn: its endpoint, its ending, its approvals, Stop and New chat.
import { PROVIDERS, primes, script, test, user } from './demo-chat-page.js';
import { expect } from './fixtures.js';

const WRITE = { name: 'sql_write', args: { sql: 'UPDATE products SET price = price + 1' } };
const ENDINGS = {
  openai: { cut: 'length', refused: [{ ending: 'content_filter' }, { text: '', deltas: [{ refusal: 'On it.' }] }] },
  anthropic: { cut: 'max_tokens', refused: [{ ending: 'refusal' }] },
};

for (const kind of PROVIDERS) {
  test.describe(kind, () => {
    test.beforeEach(({ demo, server, chat: _blocksOtherHosts }) => demo.connect(kind, `${server.url}/model`, 'a-key'));

    test('a turn keeps the endpoint that it began with', async ({ demo, page, server }) => {
      const model = await page.locator(`#${kind}-model`).inputValue();
      await demo.type(script([WRITE]));
      await expect(demo.chips).toHaveCount(1);
      for (const field of ['url', 'model', 'key']) await page.locator(`#${kind}-${field}`).fill('');
      await demo.play('Approve');
      await expect(demo.lastReply).toContainText('Saw: ');
      const { body, headers } = server.modelRequests[1];
      expect([body.model, headers['x-api-key'] ?? headers.authorization]).toEqual([
        model,
        expect.stringMatching(/a-key$/),
      ]);
    });

    test('each request has the briefing, once', async ({ demo, server }) => {
      await demo.say(script([primes(10)]));
      await demo.say('Thanks');
      const briefings = server.modelRequests.map(({ body }) =>
        body.system ? [body.system] : body.messages.flatMap(({ role, content }) => (role === 'system' ? content : [])),
      );
      expect(briefings).toEqual(Array(3).fill([expect.stringContaining('analyst')]));
    });

    test('a reply that is cut off or refused says so', async ({ demo, chat, server }) => {
      await demo.say(script([], { ending: ENDINGS[kind].cut }));
      await expect(chat.problem).toContainText('cut off');
      await demo.play('Go on');
      await expect(demo.lastReply).toContainText('You said: Go on.');

      await demo.say(script([WRITE], { ending: ENDINGS[kind].cut }));
      await demo.play('Go on');
      await expect(demo.lastReply).toContainText(/Saw: .*cut off/);

      for (const fields of ENDINGS[kind].refused) {
        await demo.say(script([], fields));
        await expect(demo.log.locator('> :last-child')).toContainText('refused');
        await expect(demo.lastReply).toContainText('On it.');
      }
      await demo.say(script([], { ...ENDINGS[kind].refused[0], text: '' }));
      await expect(demo.log.locator('> :last-child')).toContainText('refused');
      await demo.say('Hi');
      await expect(demo.lastReply).toContainText('You said: Hi');
      expect(server.modelRefusals).toEqual([]);
    });

    test('a flood of calls is capped, and none of its writes runs', async ({ demo, chat, page, server }) => {
      for (const [call, gapMs] of [
        [primes(10), 3],
        [WRITE, 0],
      ]) {
        await demo.press('New chat');
        await demo.say(script([call], { repeat: 10_000, gapMs }));
        await expect(chat.problem).toContainText('over 50 calls in one reply');
        await expect(demo.chips).toHaveCount(50);
        await demo.say('Hi');
        await expect(demo.lastReply).toContainText('You said: Hi');
      }
      await expect(page.locator('.chip[data-status=cancelled]')).toHaveCount(50);
      await demo.say(script([primes(10)], { repeat: 50 }));
      await expect(demo.lastReply).toContainText(`Saw: ${Array(50).fill(4).join(' | ')}`);
      expect(server.modelRefusals).toEqual([]);
    });

    test('Stop in a flood of calls leaves a valid history', async ({ demo, chat, server }) => {
      await demo.type(script([primes(1e9)], { repeat: 10_000, pauseAt: 45 }));
      await expect(demo.chips.nth(40)).toBeAttached();
      await demo.play('Stop');
      await expect(demo.log).toContainText('Stopped.');
      await demo.say('Hi');
      await expect(demo.lastReply).toContainText('You said: Hi');
      expect(JSON.stringify(chat.sent()).match(/was cancelled/g)).toHaveLength(46);
      expect(server.modelRefusals).toEqual([]);
    });

    test('waiting for an approval is not silence', async ({ demo, chat, page }) => {
      await page.clock.install();
      await demo.type(script([WRITE]));
      await expect(page.locator('.approval')).toBeVisible();
      await expect(chat.status).toHaveCount(0);
      await page.clock.fastForward(20 * 60_000);
      await demo.play('Approve');
      await expect(demo.lastReply).toContainText('Saw: Rows changed');
    });
  });
}

test('calls that pile up behind a broken one are capped too', async ({ demo, chat, server }) => {
  await demo.connect('openai', `${server.url}/model`);
  await demo.say(script([{ name: 'count_primes', args: '{below}' }], { repeat: 200 }));
  await expect(chat.problem).toContainText('over 50 calls');
  await demo.say('Hi');
  await expect(demo.lastReply).toContainText('You said: Hi');
});

test('Enter twice on Approve approves once, and leaves the focus in the message box', async ({
  demo,
  page,
  server,
}) => {
  await demo.connect('openai', `${server.url}/model`);
  await demo.type(script([WRITE, { name: 'run_javascript', args: { code: 'while (true) {}' } }]));
  await page.getByRole('button', { name: 'Approve', exact: true }).focus();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Message')).toBeFocused();
  await demo.idle();
  await expect(demo.chips).toHaveText(['sql_write ok', 'run_javascript timeout']);
});

test('a second Enter or click does not answer the next card', async ({ demo, page, server }) => {
  await demo.connect('openai', `${server.url}/model`);
  await demo.type(script([WRITE], { repeat: 2 }));
  const approve = page.getByRole('button', { name: 'Approve', exact: true });
  await approve.focus();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await expect(page.locator('.approval').nth(1)).toBeFocused();
  await approve.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(page.locator('.outcome')).toHaveText(['Approved']);
});

test('Always approve covers later calls, is shown, and can be undone', async ({ demo, page, server }) => {
  const always = page.locator('#always');
  await demo.connect('openai', `${server.url}/model`);
  await demo.type(script([WRITE, WRITE]));
  await expect(page.locator('.approval')).toBeVisible();
  await expect(always).toBeHidden();
  await demo.play('Always approve');
  await demo.say(script([WRITE]));
  await expect(demo.chips).toHaveText(Array(3).fill('sql_write ok'));
  await expect(always).toContainText('sql_write');

  await always.getByRole('button', { name: 'Undo' }).click();
  await expect(always).toBeHidden();
  await demo.type(script([WRITE]));
  await demo.play('Reject');
  await expect(page.locator('.outcome')).toHaveText(['Always approved', 'Rejected']);
});

test('New chat stops a turn, forgets every history and approval, and keeps the data', async ({
  demo,
  chat,
  page,
  server,
}) => {
  await demo.type('DELETE FROM orders');
  await demo.play('Always approve');
  for (const kind of PROVIDERS) {
    await demo.connect(kind, `${server.url}/model`);
    await demo.say('Remember this');
  }
  await demo.type(script([primes(1e9), primes(10)], { pauseAt: 1 }));
  await expect(demo.chips.last()).toHaveText('count_primes running');
  await demo.play('New chat');
  await expect(demo.log.locator('> *')).toHaveId('welcome');
  await expect(page.locator('#always')).toBeHidden();
  await expect(page.getByLabel('Message')).toBeFocused();

  for (const kind of PROVIDERS) {
    await demo.connect(kind, `${server.url}/model`);
    await demo.say('Hi');
    expect(chat.sent()).toEqual([user('Hi')]);
  }
  await demo.say(script([{ name: 'sql_query', args: { sql: 'SELECT count(*) + 7000 AS n FROM orders' } }]));
  await expect(demo.lastReply).toContainText('7000');
});

for (const [moment, selector] of [
  ['in its first sentence', '.reply'],
  ['once a call has finished', '.chip[data-status=ok]'],
  ['in its last reply', '.note ~ .reply'],
]) {
  test(`the user's Stop ends "Stop in mid-batch" ${moment}`, async ({ demo, page }) => {
    // From inside the page, so that the moment is not missed.
    await demo.log.evaluate((log, wanted) => {
      const observer = new MutationObserver(() => {
        if (!log.querySelector(wanted)) return;
        observer.disconnect();
        document.getElementById('stop').click();
      });
      observer.observe(log, { subtree: true, childList: true, attributes: true });
    }, selector);
    await demo.play('Stop in mid-batch');
    await expect(demo.log.locator('> :last-child')).toContainText('Stopped.');
    await expect(page.locator('.prompt')).toHaveCount(moment === 'in its last reply' ? 2 : 1);
  });
}
