// What a model says, as it is shown: Markdown, thinking and waiting.
import AxeBuilder from '@axe-core/playwright';
import { PROVIDERS, script, test } from './demo-chat-page.js';
import { expect } from './fixtures.js';

const CODE = `> SELECT 1;\n>\n  <b>*as sent*</b> ${'x'.repeat(90)}\n`;
const REPORT = `# Revenue
**Tea** leads, by \`sum(price)\`. See [the notes](https://notes.example/a?b=1&c=2).

1. Tea
   - Green
2. Coffee

| Category | January | February | March | April | May | June |
|---|--:|--:|--:|--:|--:|--:|
| Tea | 1,204,500.25 | 1,310,220.00 | 990,100.75 | 1,002,300.10 | 870,000.00 | 1,450,900.90 |

> Prices include tax.

\`\`\`sql
${CODE}\`\`\`
The end.`;

for (const kind of PROVIDERS) {
  test(`${kind}: Markdown is drawn as it streams, and code stays as sent`, async ({ demo, chat, server }) => {
    await demo.connect(kind, `${server.url}/model`);
    await demo.type(script([], { text: REPORT, pieceChars: 3, pauseAfter: 50, gapMs: 2 }));
    const reply = demo.lastReply;
    await expect(reply.locator('li')).toHaveCount(3);
    await expect(reply.locator('pre')).toHaveCount(0);
    const heading = await reply.getByRole('heading', { name: 'Revenue' }).elementHandle();
    await chat.resume();
    await demo.idle();

    expect(await heading.evaluate((kept) => kept.isConnected), 'a finished block is not drawn again').toBe(true);
    await expect(reply.locator('strong')).toHaveText('Tea');
    await expect(reply.getByRole('cell')).toHaveCount(7);
    await expect(reply.locator('blockquote')).toHaveText('Prices include tax.');
    expect(await reply.locator('pre').textContent()).toBe(CODE);
    await expect(reply.getByRole('link')).toHaveAttribute('href', 'https://notes.example/a?b=1&c=2');
    await expect(reply.getByRole('link')).toHaveAttribute('target', '_blank');
  });
}

test('Markdown loads no image, and links only to the web and to mail', async ({ demo, chat: _blocks, server }) => {
  const text = `![a plot](${server.url}/hit/inline) ![b][ref] <img src="/hit/tag"> <script>alert(1)</script>

[run](javascript:alert(1)) [page](data:text/html,x) [here](/hit/link) <javascript:alert(1)> [mail](mailto:a@example.com)

[ref]: ${server.url}/hit/reference`;
  await demo.connect('openai', `${server.url}/model`);
  await demo.say(script([], { text }));
  await expect(demo.lastReply).toContainText('[Image not loaded: a plot] [Image not loaded: b] <img src="/hit/tag">');
  await expect(demo.lastReply.locator('img, script')).toHaveCount(0);
  await expect(demo.lastReply.locator('a')).toHaveText(['mail']);
  expect(server.hits).toEqual([]);
});

test('a long reply is not drawn once for each chunk, and its end stays in view', async ({ demo, page, server }) => {
  await demo.log.evaluate((log) => {
    window.tablesDrawn = 0;
    const count = ({ addedNodes }) => (tablesDrawn += addedNodes[0]?.className === 'table-box');
    new MutationObserver((records) => records.forEach(count)).observe(log, { childList: true, subtree: true });
  });
  const rows = Array.from({ length: 3_000 }, (_, row) => `| ${row} | **row** |\n`).join('');
  server.modelTurns = [{ calls: [], text: `| n | text |\n|-|-|\n${rows}\nThe end.`, pieceChars: 4 }];
  await demo.connect('openai', `${server.url}/model`);
  await demo.say('A table, please');
  await expect(demo.lastReply.locator('tbody tr')).toHaveCount(3_000);
  await expect(demo.lastReply.getByText('The end.')).toBeInViewport();
  expect(await page.evaluate(() => tablesDrawn)).toBeLessThan(rows.length / 4 / 20);
});

test('a user who has scrolled up is left there', async ({ demo, chat, page, server }) => {
  await demo.connect('openai', `${server.url}/model`);
  await demo.type(script([], { text: 'A line.\n\n'.repeat(100), pieceChars: 9, pauseAfter: 50 }));
  await expect(demo.lastReply.locator('p').nth(49)).toBeInViewport();
  await demo.log.hover();
  await page.mouse.wheel(0, -10_000);
  await expect.poll(() => demo.log.evaluate((log) => log.scrollTop)).toBe(0);
  await chat.resume();
  await demo.idle();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  expect(await demo.log.evaluate((log) => log.scrollTop)).toBe(0);
});

const part = (text) => ({ type: 'text', text });
for (const [name, kind, fields] of [
  ['reasoning_content', 'openai', { deltas: [{ reasoning_content: 'Let me see.' }], pauseAfter: 1 }],
  ['reasoning', 'openai', { deltas: [{ reasoning: 'Let me see.', content: '' }], pauseAfter: 1 }],
  [
    'both fields',
    'openai',
    { deltas: [{ reasoning: 'Let me see.', reasoning_content: 'Let me see.' }], pauseAfter: 1 },
  ],
  ['<think> tags', 'openai', { text: '<think>Let me see.</think>On it.', pieceChars: 4, pauseAfter: 5 }],
  [
    'a list of parts',
    'openai',
    {
      deltas: [{ content: [{ type: 'thinking', thinking: [part('Let me see.')] }] }, { content: [part('On ')] }],
      text: 'it.',
      pauseAfter: 1,
    },
  ],
  ['a thinking block', 'anthropic', { pauseAfter: 4 }],
]) {
  test(`thinking sent as ${name} is shown apart from the answer`, async ({ demo, chat, server }) => {
    const thought = demo.lastReply.locator('.thinking .markdown');
    await demo.connect(kind, `${server.url}/model`);
    await demo.type(script([], fields));
    await expect(thought).toBeVisible();
    await chat.resume();
    await demo.idle();
    await expect(demo.lastReply.locator('> .markdown')).toHaveText('On it.');
    await expect(thought).toBeHidden();
    await demo.lastReply.getByText('Thinking').click();
    await expect(thought).toBeVisible();
    await expect(thought).toHaveText('Let me see.');
  });
}

for (const [colorScheme, width] of [
  ['light', 1280],
  ['dark', 1280],
  ['light', 360],
  ['dark', 360],
]) {
  test.describe(`in ${colorScheme} at ${width} px`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 }, failsRequests: true });

    test('axe finds nothing in any state of the chat, and each fits', async ({ demo, chat, page, server }, info) => {
      async function audit(state) {
        const { violations } = await new AxeBuilder({ page }).analyze();
        expect(violations.map(({ id, nodes }) => [state, id, nodes.map((node) => node.html)])).toEqual([]);
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
        expect(await demo.log.evaluate((log) => log.scrollWidth - log.clientWidth)).toBe(0);
        await page.locator('#chat').screenshot({ path: info.outputPath(`${state}.png`) });
      }
      await page.clock.install();
      await demo.connect('openai', `${server.url}/model`);
      server.modelTurns = [{ calls: [], text: REPORT, deltas: [{ reasoning: 'Sum by *category*.' }], pauseAfter: 0 }];
      await demo.type('What sells best?');
      await expect.poll(() => server.modelRequests.length).toBe(1);
      await page.clock.fastForward(20_000);
      await expect(chat.status).toContainText('minutes to load');
      await audit('waiting');

      await demo.play('Stop');
      server.modelTurns[0].pauseAfter = 1;
      await demo.type('And now?');
      await expect(page.locator('.thinking p')).toBeVisible();
      await audit('thinking');
      await chat.resume();
      await demo.idle();
      await audit('markdown');

      await demo.press('Approval');
      await demo.play('Always approve');
      await demo.connect('openai', `${server.url}/model/missing`);
      await demo.say('Hello');
      await audit('always-and-problem');
    });
  });
}
