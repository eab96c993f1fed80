import { expect, test as base } from './fixtures.js';

export const test = base.extend({
  /** Whether the test makes requests fail, which the browser itself logs. */
  failsRequests: [false, { option: true }],
  /** The built demo, served from a sub-path with no special headers. Any console error fails the test. */
  async demo({ page, server, failsRequests }, use) {
    const errors = [];
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.goto(`${server.url}/demo/`);
    const log = page.getByRole('log');
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    const idle = () => expect(log).toHaveAttribute('aria-busy', 'false');
    async function type(text) {
      await page.getByLabel('Message').fill(text);
      await press('Send');
    }
    await use({
      log,
      press,
      idle,
      type,
      play: (title) => press(title).then(idle),
      say: (text) => type(text).then(idle),
      chips: page.locator('.chip'),
      bars: page.locator('.bar'),
      lastReply: page.locator('.reply').last(),
      fact: (term) => page.locator(`#details dt:text-is("${term}") + dd`),
      async connect(kind, url, key = '') {
        await page.getByRole('combobox').selectOption(kind);
        await page.locator(`#${kind}-url`).fill(url);
        await page.locator(`#${kind}-key`).fill(key);
      },
    });
    expect(errors.filter((text) => !(failsRequests && /^Failed to load resource|CORS policy/.test(text)))).toEqual([]);
  },
});
