import { expect, test } from 'vitest';
import { anthropic } from '../entries/anthropic.js';
import { gemini } from '../entries/gemini.js';
import { openaiChat } from '../entries/openai.js';
import { codes, drain, makePool, tool } from '../testing/pool.js';

const block = (index, content) => [
  { type: 'content_block_start', index, content_block: content },
  { type: 'content_block_stop', index },
];
const [started, stopped] = block(0, { type: 'tool_use', id: 'a', name: 'write', input: {} });
const json = { type: 'content_block_delta', index: 0, delta: { type: 'input_json_delta', partial_json: '{}' } };
const chat = (...calls) =>
  calls.map((call) => ({ choices: [{ delta: { tool_calls: [{ index: 0, function: call }] } }] }));

test.each([
  ['anthropic', anthropic, [started, json, stopped, { type: 'message_delta', delta: { stop_reason: 'refusal' } }]],
  [
    'gemini',
    gemini,
    [
      {
        candidates: [
          { finishReason: null, content: { parts: [{ functionCall: { name: 'write', partialArgs: null } }] } },
        ],
      },
      { candidates: [{ finishReason: 'SAFETY' }] },
    ],
  ],
])('%s: a call that looked whole does not run if the reply is then cut off', async (_name, format, chunks) => {
  const { pool, seen } = makePool({ write: tool(() => 'ran') });
  async function* slowly() {
    yield* chunks.slice(0, -1);
    await seen({ type: 'queued' });
    yield chunks.at(-1);
  }
  expect(codes(await pool.run(format.stream(slowly()).calls))).toEqual(['incomplete_call']);
});

test('a stopped Anthropic turn does not end in a thought', async () => {
  const text = { type: 'text', text: 'So' };
  const reply = await anthropic.stream([...block(0, text), ...block(1, { type: 'thinking', signature: 's' })]).reply;
  expect(anthropic.messages(reply, [])).toEqual([{ role: 'assistant', content: [text] }]);
});

test('a stopped Chat turn goes back with JSON that parses', async () => {
  const reply = await openaiChat.stream(chat({ name: 'f', arguments: '{"x":' })).reply;
  expect(openaiChat.messages(reply, [])[0].tool_calls[0].function).toEqual({ name: 'f', arguments: '{}' });
});

test('Chat calls with no id and one index are told apart by a repeated name', async () => {
  const chunks = chat({ name: 'f', arguments: '{"x":1}' }, { name: 'f', arguments: '' }, { arguments: '{"x":2}' });
  const calls = await drain(openaiChat.stream([...chunks, { choices: [{ finish_reason: 'tool_calls' }] }]).calls);
  expect(calls.map((call) => call.name + call.arguments)).toEqual(['f{"x":1}', 'f{"x":2}']);
});
