// STOPS_SEED and STOPS_RUNS pick other calls, and more of them.
import { expect, test } from './fixtures.js';

const [seed, runs] = [Number(process.env.STOPS_SEED ?? 1), Number(process.env.STOPS_RUNS ?? 100)];

for (const persist of [undefined, 'stops']) {
  const store = persist ? 'IndexedDB' : 'the page';
  test(`a call that is stopped at any moment is ok and has changed the files in ${store}, or neither`, async ({
    inPage,
  }) => {
    test.setTimeout(runs * 5_000);
    const { disagreements, counts } = await inPage(
      async (args) => (await load('workspace')).stopAtRandom(...args),
      [persist, seed, runs],
    );
    if (process.env.STOPS_RUNS) console.log(counts);
    expect(disagreements).toEqual([]);
    // The moments around a commit put these on both sides, however fast the machine is.
    for (const stop of ['cancel', 'abort', 'escalation', 'scope', ...(persist ? ['pool'] : [])]) {
      expect(Math.min(counts[stop].ok, counts[stop].stopped), stop).toBeGreaterThan(0);
    }
  });
}
