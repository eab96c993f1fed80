import { expect, test } from './fixtures.js';
import { scenarios } from './pages/modules/nested.js';

for (const [name, { expected, hits = [] }] of Object.entries(scenarios)) {
  test(name, async ({ inPage, server }) => {
    expect(await inPage(async (which) => (await load('nested')).runScenario(which), name)).toEqual(expected);
    expect(server.hits).toEqual(hits);
  });
}
