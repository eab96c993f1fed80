import AxeBuilder from '@axe-core/playwright';
import { test } from './demo-page.js';
import { expect } from './fixtures.js';

test('parallel calls overtake a slow one, and the chart is drawn from the real rows', async ({ demo, page }) => {
  await page.evaluate(() => {
    window.finished = new Set();
    const note = () => document.querySelectorAll('.chip[data-status=ok]').forEach((chip) => finished.add(chip));
    new MutationObserver(note).observe(document.body, { subtree: true, attributeFilter: ['data-status'] });
  });
  await demo.play('Parallel calls');
  const names = ['count_primes', 'sql_query', 'search_text', 'shell', 'run_javascript', 'draw_chart'];
  await expect(demo.chips).toHaveText(names.map((name) => `${name} ok`));
  expect(await page.evaluate(() => [...finished][0].textContent)).not.toContain('count_primes');
  await expect(demo.log).toContainText(/call_1: 216816.*500 server\.log.*call_5: 18446744073709551616/s);

  await demo.bars.filter({ hasText: 'sql_query' }).click();
  const rows = JSON.parse(await demo.fact('Result').textContent());
  expect(rows).toHaveLength(4);
  await expect(page.locator('.chart-value')).toHaveText(rows.map(({ value }) => value.toLocaleString('en')));
  await expect(demo.fact('Arguments')).toContainText('SELECT category');
  expect(JSON.parse(await demo.fact('Sent to the model').textContent())).toEqual({
    role: 'tool',
    tool_call_id: 'call_2',
    content: JSON.stringify(rows),
  });
});

test('a runaway query and regex are killed, and the spare takes over', async ({ demo, page }) => {
  await demo.play('Runaway query and regex');
  await expect(demo.chips).toHaveText(['sql_query timeout', 'search_text timeout', 'sql_query ok']);
  await expect(demo.lastReply).toContainText(/state was reset.*"orders":5000/s);
  await expect(page.locator('.row[data-state=killed] .bar:has(.signal):has(.kill)')).toHaveCount(2);
  await expect(page.locator('.row[data-state="spare took over"] .bar')).toHaveText(/sql_query ok/);
});

test('after a runaway query has been stopped, the chart is still drawn', async ({ demo, page }) => {
  await demo.type('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n');
  await demo.killQuery();
  await demo.play('Parallel calls');
  await expect(demo.log).toContainText('state was reset');
  await expect(page.locator('.chart-value')).toHaveCount(4);
});

test('Python loads when first used, and keeps its variables through an endless loop', async ({ demo, page }) => {
  test.slow();
  const fetched = [];
  page.on('request', (request) => request.url().includes('pyodide') && fetched.push(request.url()));
  await page.reload();
  await demo.play('Parallel calls');
  expect(fetched).toEqual([]);

  await demo.play('Endless Python');
  await expect(demo.chips.filter({ hasText: 'python' })).toHaveText([/ ok$/, / timeout$/, / ok$/]);
  await expect(demo.lastReply).toContainText(/5000 orders are loaded, and the loop ran [1-9]\d* laps/);
  expect(fetched.filter((url) => url.startsWith(`${page.url()}pyodide/`))).toHaveLength(5);
  await demo.play('New chat');
  await demo.say("py: 'laps' in globals(), len(open('orders.csv').readlines())");
  await expect(demo.lastReply).toContainText('(False, 5001)');
  await demo.say('py: import pandas');
  await expect(demo.lastReply).toContainText(/No module named 'pandas'.*Available: the standard library\.\s*$/s);
});

test('the calls that code makes are drawn under it, and only its own result reaches the model', async ({
  demo,
  page,
}) => {
  await demo.play('Code that calls tools');
  await expect(demo.chips).toHaveText(['run_javascript ok']);
  const children = page.getByRole('group', { name: 'Page' }).locator('.children .bar');
  await expect(children).toHaveText([
    ...Array(4).fill(/^sql_query ok .*, on worker \d+$/),
    /^search_text ok/,
    /^draw_chart ok .*, on the page$/,
  ]);
  await expect(demo.bars).toHaveCount(7);
  await children.first().click();
  await expect(demo.fact('Called by')).toHaveText('run_javascript');
  await expect(demo.fact('Result')).toContainText('[{"country":"Brazil"}');
  await expect(demo.fact('Sent to the model')).toContainText('Nothing.');

  await demo.say('js: for (let n = 0; n < 25; n++) await tools.count_primes({ below: n })');
  await expect(demo.bars).toHaveCount(21);
  await expect(demo.bars.first()).toContainText(', 5 calls not drawn');
});

test('Stop in mid-batch, and the conversation goes on', async ({ demo }) => {
  await demo.play('Stop in mid-batch');
  await expect(demo.chips).toHaveText(['search_text ok', 'count_primes cancelled', 'search_text cancelled']);
  await expect(demo.log).toContainText('Stopped.');
  await expect(demo.lastReply).toContainText(/Matching lines: \d+.*was cancelled.*was cancelled/s);
});

test('one failure cancels its siblings', async ({ demo }) => {
  await demo.play('One failure cancels the rest');
  await expect(demo.chips).toHaveText(['count_primes cancelled', 'search_text cancelled', 'sql_query error']);
  await expect(demo.lastReply).toContainText('no such table: ordres');
});

test('an approval can be rejected, stopped, given, and given for good', async ({ demo }) => {
  for (const [answer, price, text] of [
    ['Reject', 6, 'The user said no'],
    ['Stop'],
    ['Approve', 7, 'Rows changed: 2'],
    ['Always approve', 8, 'Rows changed: 2'],
    [undefined, 9, 'Rows changed: 2'],
  ]) {
    await demo.press('Approval');
    if (answer) await expect(demo.log.getByRole('button', { name: 'Reject', exact: true })).toBeVisible();
    if (answer) await demo.press(answer);
    await demo.idle();
    if (price) await expect(demo.lastReply).toContainText(new RegExp(`${text}.*"Green tea","price":${price}`, 's'));
  }
  await expect(demo.log.locator('.outcome')).toHaveText([
    'Rejected',
    'No longer needed',
    'Approved',
    'Always approved',
  ]);
});

test('guardrails block a call and withhold a result', async ({ demo, page }) => {
  await demo.play('Guardrails');
  await expect(demo.chips).toHaveText(['sql_query rejected', 'shell rejected', 'shell ok']);
  await expect(demo.lastReply).toContainText(/withheld.*not allowed.*server\.log/s);
  await demo.chips.first().click();
  await expect(demo.fact('Status')).toHaveText('rejected: output_guardrail');
  await expect(page.locator('body')).not.toContainText('@example.com');

  await demo.say('$ echo "zod@4.x"; echo "rm -r is dangerous"');
  await expect(demo.chips.last()).toHaveText('shell ok');
  await page.getByLabel('Withhold results').uncheck();
  await demo.say('SELECT email FROM customers');
  await expect(demo.lastReply).toContainText('customer1@example.com');
});

test('missing and repeated ids are each answered under an id of their own', async ({ demo }) => {
  await demo.play('Missing and repeated ids');
  await expect(demo.lastReply.locator('pre')).toHaveText([
    'call_0: 4',
    /^\w{9}: 25\s*$/,
    /^\w{9}: 168\s*$/,
    /^\w{9}: 1229\s*$/,
  ]);
  await demo.chips.nth(1).click();
  await expect(demo.fact('providerCallId')).toHaveText('call_0');
  await expect(demo.fact('Sent to the model')).toContainText(await demo.fact('callId').textContent());
  await demo.chips.nth(3).click();
  await expect(demo.fact('providerCallId')).toHaveText('None was sent');
});

test('the reading tool cannot write, and a write that fails changes nothing', async ({ demo }) => {
  await demo.say('SELECT 1; PRAGMA query_only = OFF; DELETE FROM orders');
  await expect(demo.lastReply).toContainText('readonly database');
  await demo.type('DELETE FROM orders; DELETE FROM nothing_here');
  await demo.press('Approve');
  await demo.idle();
  await expect(demo.lastReply).toContainText('no such table');
  await demo.say('SELECT count(*) AS n FROM orders');
  await expect(demo.lastReply).toContainText('"n":5000');
});

test('the scripted model takes a regex with a flag, and does not take prose for SQL', async ({ demo }) => {
  await demo.say('/CHECKOUT/i');
  await expect(demo.lastReply).toContainText(/Matching lines: [1-9]/);
  await demo.say('SELEC 1');
  await expect(demo.lastReply).toContainText('near "SELEC": syntax error');
  await demo.say('Create a chart of sales');
  await expect(demo.lastReply).toContainText('I am a script');
});

test('the switch moves the same heavy tool to the main thread', async ({ demo, page }) => {
  await demo.play('Run a heavy tool');
  await expect(page.getByRole('group', { name: /^Worker/ }).locator('.bar')).toHaveText(/count_primes ok/);
  await page.getByRole('switch').check();
  await demo.play('Run a heavy tool');
  await expect(page.getByRole('group', { name: 'Page' }).locator('.bar')).toHaveText(/count_primes_on_page ok/);
  const report = /^216,816 primes in .* Longest frame: \d/;
  await expect(page.locator('[id$=-report]')).toHaveText([report, report]);
  await expect(page.locator('#fps')).toHaveText(/^\d+$/);
});

test('it works by keyboard alone', async ({ demo, page }) => {
  async function tabTo(name) {
    const target = page.getByRole('button', { name }).first();
    await expect(target).toBeVisible();
    while (!(await target.evaluate((button) => button === document.activeElement))) await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
  }
  await tabTo('Approval');
  await tabTo('Approve');
  await demo.idle();
  await tabTo(/^sql_write ok \d/);
  await expect(demo.fact('Result')).toHaveText('Rows changed: 2');

  await page.getByLabel('Message').pressSequentially('js: while (true) {}\n');
  await expect(demo.chips.last()).toHaveText('run_javascript running');
  await page.keyboard.press('Escape');
  await expect(demo.chips.last()).toHaveText('run_javascript cancelled');
});

for (const [colorScheme, width] of [
  ['light', 1280],
  ['dark', 1280],
  ['light', 360],
  ['dark', 360],
]) {
  test(`in ${colorScheme} at ${width} px, axe finds nothing and the page fits`, async ({ demo, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    async function audit() {
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect(violations.map(({ id, nodes }) => [id, nodes.map((node) => node.html)])).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
    await audit();
    await demo.pick({ 'noted.csv': 'A title\nday,price\n01/02/2026,N/A\n03/04/2026,2\n', 'empty.csv': '' });
    await demo.play('Code that calls tools');
    await audit();
    await demo.play('Guardrails');
    await demo.connect('openai', '');
    await demo.say('Hello');
    await demo.play('One failure cancels the rest');
    await demo.bars.first().click();
    await audit();
    await demo.press('Approval');
    await expect(page.getByRole('button', { name: 'Reject', exact: true })).toBeVisible();
    await audit();
  });
}

test('on a phone, a long result keeps the message box and Stop in view', async ({ demo, page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await demo.say('$ seq 1 5000');
  for (const step of [() => {}, () => demo.chips.first().click(), () => page.mouse.wheel(0, 5_000)]) {
    await step();
    await expect(page.getByLabel('Message')).toBeInViewport({ ratio: 1 });
    await expect(page.getByRole('button', { name: 'Stop', exact: true })).toBeInViewport({ ratio: 1 });
  }
  await expect(demo.fact('Result')).toContainText('5000');
  expect((await page.locator('#details').boundingBox()).height).toBeLessThan(2 * 640);
  await demo.say('$ echo back');
  await expect(demo.lastReply).toBeInViewport();
});
