// No text that an output guardrail has not passed may reach a model, by any path.
import { afterEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { aiSdkTools } from '../entries/ai-sdk.js';
import { FatalError } from '../entries/index.js';
import { agentTools } from '../entries/openai-agents.js';
import { invocationOf } from '../tools/ready-made.js';
import { aborted, codes, drain, gate, makePool, named, never, rejection, tool } from '../testing/pool.js';

afterEach(() => vi.useRealTimers());

const SECRET = 'key sk-SECRET';
const noSecrets = (_call, { content }) => (content.includes('SECRET') ? { reject: 'Withheld' } : undefined);
const guardrails = { output: [noSecrets] };
const tools = {
  throws: tool(() => Promise.reject(new Error(SECRET))),
  fatal: tool(() => Promise.reject(new FatalError(SECRET))),
  setup: tool(never, { setup: () => Promise.reject(new Error(SECRET)) }),
  schema: tool(never, { input: z.object({}).refine(() => false, SECRET) }),
  predicate: tool(never, { needsApproval: () => JSON.parse(SECRET) }),
  harmless: tool(() => Promise.reject(new Error('No such file'))),
};
const LEAKS = ['throws', 'fatal', 'setup', 'schema', 'predicate'];

test.each(LEAKS)('a failure is guarded whether or not it escalates (%s)', async (name) => {
  for (const failFast of [false, true]) {
    const { pool, events } = makePool(tools, { guardrails, failFast });
    const { results, message } = await pool.run(named(name)).then(
      (resolved) => ({ results: resolved }),
      (error) => error,
    );
    expect(codes(results)).toEqual(['output_guardrail']);
    expect(JSON.stringify([results, message, events])).not.toContain('SECRET');
  }
});

test('so is the error of a script that fails to start', async () => {
  const { pool } = makePool({}, { guardrails, worker: () => JSON.parse(SECRET) });
  expect(codes(await pool.run(named('any')))).toEqual(['output_guardrail']);
});

test('an escalating failure that the guardrail passes keeps its text', async () => {
  const { pool } = makePool(tools, { guardrails, failFast: true });
  expect((await rejection(pool.run(named('harmless')))).results[0].content).toBe('The tool failed: No such file');
});

test.each(['too slow', 'aborted'])('its text is withheld if the review is %s', async (how) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const asked = gate();
  const controller = new AbortController();
  const { pool } = makePool(tools, { guardrails: { output: [() => (asked.open(), never())] }, failFast: true });
  const batch = rejection(pool.run(named('throws'), { signal: controller.signal }));
  await asked.opened;
  if (how === 'aborted') controller.abort();
  else await vi.advanceTimersByTimeAsync(250);
  const { results, message } = await batch;
  expect(results).toMatchObject([{ content: 'The call did not succeed.', error: { code: 'tool_error' } }]);
  expect(JSON.stringify([results, message])).not.toContain('SECRET');
});

test('a clean-up error that wins is not quoted in the message', async () => {
  const begun = gate();
  const { pool } = makePool(
    {
      cleans: tool((_args, { signal }) => (begun.open(), aborted(signal).then(tools.fatal.run))),
      bad: tool(() => begun.opened.then(tools.harmless.run)),
    },
    { guardrails, failFast: true },
  );
  const { failure, cause, message, results } = await rejection(pool.run(named('cleans', 'bad')));
  expect([failure.source, cause.message]).toEqual(['cancelled_teardown', SECRET]);
  expect(JSON.stringify([message, results])).not.toContain('SECRET');
});

test.each(LEAKS)('a bridge passes on nothing of it (%s)', async (name) => {
  const { pool } = makePool(tools, { guardrails, failFast: true });
  const viaAiSdk = await rejection(drain((await aiSdkTools(pool))[name].execute({}, { toolCallId: 'a' })));
  const viaAgents = await rejection((await agentTools(pool)).find((it) => it.name === name).invoke({}, '{}'));
  expect([viaAiSdk.message, viaAgents.message]).toEqual(['Withheld', `The batch failed: ${name}: Withheld`]);
});

test('nor is what a hook throws once it has seen the output', async () => {
  const { pool } = makePool({ gives: tool(() => SECRET) });
  const output = [(_call, { content }) => Promise.reject(new Error(`Could not judge ${content}`))];
  const { message, cause } = await rejection(pool.run(named('gives'), { guardrails: { output } }));
  expect([message, cause.message]).toEqual([expect.not.stringContaining('SECRET'), `Could not judge ${SECRET}`]);
});

test('a BatchError’s message does not quote what formatError has replaced', async () => {
  const { pool } = makePool(tools, { formatError: () => 'Unavailable' });
  expect((await rejection(pool.run(named('fatal')))).message).toBe('The batch failed: fatal: Unavailable');
});

test('a call that has committed is ok without its output, if a cancel cuts its review short', async () => {
  const { pool } = makePool({
    saves: tool((_args, context) =>
      invocationOf(context)
        .commit([])
        .then(() => SECRET),
    ),
  });
  const output = [({ key }) => (pool.cancel(key), never())];
  expect(await pool.run(named('saves'), { guardrails: { output } })).toMatchObject([
    { status: 'ok', content: 'The call took effect, but was stopped before its output could be checked.' },
  ]);
});
