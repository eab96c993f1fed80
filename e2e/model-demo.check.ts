// The built demo against a real model: see docs/contributing.md. What the model says is not judged.
import { mergeTests } from '@playwright/test';
import { test as demoTest } from './demo-page.js';
import { expect } from './fixtures.js';
import { answersIn, callsIn } from './pages/modules/model-wire.js';
import { test as modelTest } from './real-model.js';

const FORCED = { openai: 'required', anthropic: { type: 'any' } };
const askForPrimes = (below) => `Call count_primes with "below" ${below}.`;

const test = mergeTests(demoTest, modelTest);

for (const kind of ['openai', 'anthropic']) {
  test.describe(`the demo, ${kind}`, () => {
    test.describe.configure({ timeout: 5 * 60_000 });
    let histories, statuses;

    test.beforeEach(async ({ demo, model, page }) => {
      const { url, model: name, key } = model.endpoint;
      [histories, statuses] = [[], []];
      // A small model needs steering, for which the demo has no fields. The rest of the request is the demo's own.
      await page.route(`${url}/**`, (route) => {
        if (route.request().method() !== 'POST') return route.continue();
        const body = route.request().postDataJSON();
        histories.push(body.messages);
        const { role, content } = body.messages.at(-1);
        const mustCall = role === 'user' && String(content).startsWith('Call ');
        const steering = { temperature: 0, max_tokens: 96, ...(mustCall && { tool_choice: FORCED[kind] }) };
        return route.continue({ postData: { ...body, ...steering } });
      });
      page.on('response', (response) => response.request().method() === 'POST' && statuses.push(response.status()));
      await demo.connect(kind, url, key);
      await page.locator(`#${kind}-model`).fill(name);
    });

    test('a call runs and is answered under its id, and the reply is shown', async ({ demo }) => {
      await demo.say(askForPrimes(100));
      await expect(demo.chips.first()).toHaveText('count_primes ok');
      const [{ id, args }] = callsIn(histories[1]);
      expect(typeof args === 'string' ? JSON.parse(args) : args).toEqual({ below: 100 });
      expect(answersIn(histories[1])[0]).toEqual({ id, content: '25' });
      await demo.chips.first().click();
      await expect(demo.fact('providerCallId')).toHaveText(id);
      await expect(demo.log.locator('.calls ~ .reply > .markdown').last()).toHaveText(/\w/);
      expect(statuses).toEqual(histories.map(() => 200));
    });

    test('Stop cancels a running call, and the server takes the history', async ({ demo }) => {
      await demo.type(askForPrimes(987654321));
      await expect(demo.chips.first()).toHaveText('count_primes running');
      await demo.play('Stop');
      await expect(demo.chips.first()).toHaveText('count_primes cancelled');
      await demo.say(askForPrimes(100));
      await expect(demo.chips.last()).toHaveText('count_primes ok');
      const [{ id }] = callsIn(histories[1]);
      expect(answersIn(histories[1])[0]).toEqual({ id, content: expect.stringContaining('cancelled') });
      expect(statuses).toEqual(histories.map(() => 200));
    });

    test.describe(() => {
      test.skip(!!process.env.MODEL_URL, "Another endpoint's context may be of any size");
      test.use({ failsRequests: true });

      test('a message that overflows the context does not spoil the next', async ({ demo, page }) => {
        await demo.say('one two three '.repeat(4_000));
        await expect(page.locator('.problem')).toContainText('too long for this model');
        await demo.say(askForPrimes(100));
        await expect(demo.chips.first()).toHaveText('count_primes ok');
        expect(statuses).toEqual(histories.map((_, index) => (index ? 200 : 400)));
      });
    });
  });
}
