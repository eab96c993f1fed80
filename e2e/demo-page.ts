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
    // With the test's whole time, since a turn may have to load Python.
    const idle = () => expect(log).toHaveAttribute('aria-busy', 'false', { timeout: 0 });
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
      /** Adds files by the picker, and waits until each has been read or refused. */
      async pick(files) {
        const given = Object.entries(files).map(([name, text]) => ({
          name,
          mimeType: 'text/csv',
          buffer: Buffer.from(text),
        }));
        const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press('Add a CSV file')]);
        await chooser.setFiles(given);
        await expect(page.locator('#file-status p')).toHaveText(given.map(() => /is now|was not added/));
      },
      /** Stops the endless query under way, which takes its worker with it. */
      async killQuery() {
        // Past its nested calls, the query is in SQLite, where no signal is heard.
        await expect(page.locator('.bar small').first()).toHaveText(/^running \d+\.\d s/);
        await press('Stop');
        await expect(page.locator('.bar .kill')).toHaveCount(1);
        await idle();
      },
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
