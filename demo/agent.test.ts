import { createToolPool, defineTool } from 'toolpool';
import { openaiChat } from 'toolpool/openai';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { runAgent } from './agent.js';

const chunk = (delta, reason) => ({ choices: [{ delta, finish_reason: reason }] });
const call = (index) =>
  chunk({ tool_calls: [{ index, id: `c${index}`, function: { name: 'fail', arguments: '{"n":1}' } }] });

test('a failure that breaks off a reply goes to the model, and does not end the turn', async () => {
  const run = () => Promise.reject(new Error('Broken'));
  const fail = defineTool({ description: 'Fails.', input: z.object({ n: z.number() }), readOnly: true, run });
  const pool = createToolPool({ pageTools: { fail } });
  const failed = new Promise((resolve) => pool.subscribe(({ type }) => type === 'failed' && resolve()));
  async function* reply(history) {
    if (history.length) return yield chunk({ content: 'It failed.' }, 'stop');
    yield* [call(0), call(1)];
    await failed;
    yield call(2);
    await new Promise(() => {});
  }
  const history = [];
  const options = { signal: new AbortController().signal, failFast: true, onStep() {} };
  const model = { format: openaiChat, request: async (said) => reply(said) };
  expect(await runAgent(pool, model, history, options)).toBe('done');
  expect(history.map(({ role }) => role)).toEqual(['assistant', 'tool', 'tool', 'tool', 'assistant']);
  pool.dispose();
});
