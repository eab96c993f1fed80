// An agent against a real model: see docs/contributing.md. What the model says is not judged.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from './fixtures.js';
import { test as base } from './real-model.js';
import { answersIn, argumentsIn, callIdsIn, callsIn, tokensIn } from './pages/modules/model-wire.js';

const CLIENTS = ['openaiChat', 'openaiResponses', 'anthropic'];
const TWO_SUMS = { tool: 'add', prompt: 'Call add with a 2 and b 3. Call add with a 4 and b 5.' };
const LONG_NOTE = {
  tool: 'write_a_note',
  prompt: 'Call write_a_note with text "one two three four five six seven eight nine ten eleven twelve thirteen".',
};
const RECORD = 'conversations.json';

const idsOf = (items) => items.map(({ id }) => id);
const codesOf = ({ results }) => results.map((result) => result.error?.code ?? result.status);

/** What must hold of any conversation. A server may take a call with no answer, so its consent is not enough. */
function expectSound(turns) {
  expect(turns.at(-1).error, 'the server accepts every request').toBeUndefined();
  for (const { received, results, ran, appended, stopped } of turns) {
    const arrived = callIdsIn(received);
    const answers = answersIn(appended);
    expect(idsOf(callsIn(appended)), 'each call that arrived is in the history').toEqual(arrived);
    expect(idsOf(answers), 'each call has one answer').toEqual(arrived);
    // After Stop, the format itself answers the calls that had not reached the pool.
    const fromPool = stopped ? answers.slice(0, results.length) : answers;
    expect(fromPool).toEqual(results.map(({ callId, content }) => ({ id: callId, content })));
    expect(idsOf(ran), 'no call runs twice').toEqual([...new Set(idsOf(ran))]);
    for (const { args } of callsIn(appended)) {
      const parsed = typeof args === 'string' ? JSON.parse(args) : args;
      expect(parsed?.constructor, 'arguments go back as an object').toBe(Object);
    }
  }
}

const test = base.extend({
  wire: [{}, { option: true }],
  /** Holds a conversation, saves it, checks that it is sound, and gives its first turn. */
  async converse({ inPage, model, wire }, use, testInfo) {
    const held = [];
    await use(async (task) => {
      const options = { endpoint: model.endpoint, ...wire, ...task };
      const turns = await inPage(async (given) => (await load('model')).converse(given), options);
      held.push(turns);
      writeFileSync(testInfo.outputPath(RECORD), JSON.stringify(held, null, 2));
      expectSound(turns);
      return turns[0];
    });
  },
});

for (const { client, stream } of CLIENTS.flatMap((client) => [false, true].map((stream) => ({ client, stream })))) {
  test.describe(`${client}, ${stream ? 'streamed' : 'whole'}`, () => {
    test.use({ wire: { client, stream } });

    test('two calls in one reply', async ({ converse }) => {
      const { results, ran, ending } = await converse(TWO_SUMS);
      expect(results.length).toBeGreaterThan(1);
      expect(ending).toBe('calls');
      const sums = Object.fromEntries(ran.map(({ id, args }) => [id, String(args.a + args.b)]));
      expect(Object.fromEntries(results.map(({ callId, content }) => [callId, content]))).toEqual(sums);
    });

    test('a token limit in mid-call', async ({ converse }) => {
      let cutCalls = 0;
      // These cut the default model from just after the opening brace to inside the text.
      for (const limit of [16, 19, 24]) {
        const turn = await converse({ ...LONG_NOTE, limit });
        expect(tokensIn(turn.received)).toBe(limit);
        expect(turn.ran).toEqual([]);
        // llama-server's Responses endpoint calls such a reply complete, so only its broken JSON shows the cut.
        for (const code of codesOf(turn)) expect(['incomplete_call', 'invalid_arguments']).toContain(code);
        if (client !== 'openaiResponses') expect(turn.ending).toBe('cut_off');
        cutCalls += turn.results.length;
      }
      expect(cutCalls).toBeGreaterThan(0);
    });

    test('an unknown tool', async ({ converse }) => {
      const turn = await converse({ tool: 'order', prompt: 'Call order with item 4.' });
      expect(codesOf(turn)[0]).toBe('unknown_tool');
    });

    test('a tool that throws', async ({ converse }) => {
      const turn = await converse({ tool: 'open', prompt: 'Call open with door 2.' });
      expect(turn.results[0]?.error).toMatchObject({ code: 'tool_error', message: 'It is locked' });
    });

    test('a timeout', async ({ converse }) => {
      const turn = await converse({ tool: 'count', prompt: 'Call count with n 9.' });
      expect(codesOf(turn)[0]).toBe('timeout');
      expect(idsOf(turn.ran)).toContain(turn.results[0].callId);
    });

    test('Stop while a tool runs', async ({ converse }) => {
      const turn = await converse({ tool: 'search', prompt: 'Call search with page 3.', stop: 'running' });
      expect([turn.stopped, codesOf(turn)[0]]).toEqual([true, 'cancelled']);
      expect(turn.ran).not.toEqual([]);
    });

    if (!stream) return;
    test('Stop while the second call is written', async ({ converse }) => {
      const turn = await converse({ ...TWO_SUMS, stop: 'streaming' });
      const [, second] = answersIn(turn.appended);
      expect([turn.stopped, second?.content]).toEqual([true, 'The call was cancelled. It did not run.']);
      expect(argumentsIn(turn.received.at(-1)), 'the stream ended on a piece of arguments').toBeTruthy();
      expect(idsOf(turn.ran)).not.toContain(second.id);
    });
  });
}

// Counted from the saved conversations, since Playwright starts a new process after a failure.
test('the model made at least 50 calls', ({ model }, { project }) => {
  const turns = readdirSync(project.outputDir, { recursive: true })
    .filter((path) => path.endsWith(RECORD))
    .flatMap((path) => JSON.parse(readFileSync(join(project.outputDir, path), 'utf8')))
    .flat();
  const calls = turns.flatMap(({ received }) => callIdsIn(received)).length;
  const codes = turns.flatMap(codesOf);
  const tally = [...new Set(codes)].sort().map((code) => `${codes.filter((other) => other === code).length} ${code}`);
  console.log(`${model.endpoint.model} on ${model.server}: ${calls} calls in ${turns.length} requests`);
  console.log(`The pool's results: ${tally.join(', ')}`);
  expect(calls).toBeGreaterThanOrEqual(50);
});
