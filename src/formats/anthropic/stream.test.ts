import { expect, test } from 'vitest';
import { anthropic } from '../../entries/anthropic.js';
import { drain, makePool, rejection, tool } from '../../testing/pool.js';

const start = (id = 'msg') => ({ type: 'message_start', message: { id, model: 'first', content: [] } });
const end = (reason = 'tool_use') => [
  { type: 'message_delta', delta: { stop_reason: reason } },
  { type: 'message_stop' },
];
const open = (index, block) => ({ type: 'content_block_start', index, content_block: block });
const stop = (index, incomplete) => ({ type: 'content_block_stop', index, incomplete });
const block = (index, content) => [open(index, content), stop(index)];
const use = (id, input = {}) => ({ type: 'tool_use', id, name: 'write', input });
const opened = (index, id, ...texts) => [
  open(index, use(id)),
  ...texts.map((json) => ({
    type: 'content_block_delta',
    index,
    delta: { type: 'input_json_delta', partial_json: json },
  })),
];
const call = (index, id, ...texts) => [...opened(index, id, ...texts), stop(index)];
const thought = (signature) => ({ type: 'thinking', thinking: 'Hm', signature });
const TEXT = { type: 'text', text: 'So' };
const FALLBACK = { type: 'fallback', from: { model: 'first' }, to: { model: 'second' } };

/** Runs the stream's calls. Gives what the tool ran on, the turn that goes back, and the ids that are answered. */
async function play(events) {
  const ran = [];
  const { pool } = makePool({ write: tool((args) => void ran.push(args)) });
  const stream = anthropic.stream(events);
  const results = await pool.run(stream.calls);
  const reply = JSON.parse(JSON.stringify(await stream.reply));
  const [turn, answers] = anthropic.messages(reply, results);
  expect(anthropic.answers(reply, results)).toEqual(answers ? [answers] : []);
  return { ran, reply, turn: turn?.content, answered: answers?.content.map((answer) => answer.tool_use_id) };
}

test.each(['', '{"x":', '{"x":1}'])('a block that stops as incomplete at %j is left out', async (json) => {
  const events = [
    start(),
    ...call(0, 'a', '{"x":0}'),
    ...opened(1, 'b', json),
    stop(1, true),
    ...end('server_timeout'),
  ];
  expect(await play(events)).toMatchObject({
    ran: [{ x: 0 }],
    turn: [use('a', { x: 0 })],
    answered: ['a'],
    reply: { incomplete_content: [{ type: 'incomplete_tool_use', tool_use_id: 'b', partial_json: json }] },
  });
});

test('an incomplete block does not run in a turn that is only paused', async () => {
  const { ran, turn } = await play([
    start(),
    ...block(0, TEXT),
    ...opened(1, 'a'),
    stop(1, true),
    ...end('pause_turn'),
  ]);
  expect([ran, turn]).toEqual([[], [TEXT]]);
});

test('the last call before a server timeout does not run', async () => {
  expect(await play([start(), ...call(0, 'a', ''), ...end('server_timeout')])).toMatchObject({
    ran: [],
    answered: ['a'],
  });
});

test.each(['refusal', 'schema_enforcement_failed'])('no call runs after %s', async (reason) => {
  const events = [start(), ...call(0, 'a', '{"x":1}'), ...block(1, TEXT), ...end(reason)];
  expect(await play(events)).toMatchObject({ ran: [], answered: ['a'] });
});

test.each([
  ['incomplete, at the same index', [...opened(2, 'a', '{"x":'), stop(2, true)], 2],
  ['open, at the same index', opened(2, 'a'), 2],
  ['stopped with no input', call(2, 'a'), 3],
  ['whole', call(2, 'a', '{"x":1}'), 3],
])('a call before a fallback neither runs nor goes back: %s', async (_name, declined, at) => {
  const before = [start(), ...block(0, thought('s1')), ...block(1, TEXT), ...declined];
  const after = [...block(at, FALLBACK), ...block(at + 1, thought('s2')), ...call(at + 2, 'b', '{"x":2}'), ...end()];
  const { reply, ...played } = await play([...before, ...after]);
  expect(played).toEqual({
    ran: [{ x: 2 }],
    turn: [TEXT, FALLBACK, thought('s2'), use('b', { x: 2 })],
    answered: ['b'],
  });
  expect([reply.model, anthropic.calls(reply).map(({ id }) => id)]).toEqual(['second', ['b']]);
});

test('before a fallback, a server’s call goes back only with its result', () => {
  const search = (id) => ({ type: 'server_tool_use', id });
  const found = { type: 'web_search_tool_result', tool_use_id: 's1' };
  const reply = { stop_reason: 'end_turn', content: [search('s1'), found, search('s2'), use('a'), FALLBACK, TEXT] };
  expect([anthropic.calls(reply), anthropic.ending(reply)]).toEqual([[], 'done']);
  expect(anthropic.messages(reply, [])).toEqual([
    { role: 'assistant', content: [search('s1'), found, FALLBACK, TEXT] },
  ]);
});

const FIRST_TRY = [start(), ...block(0, thought('s1')), ...call(1, 'a', '{"x":1}'), ...opened(2, 'b', '{"x":')];

test.each(['other', 'msg'])('a message that starts over as %s replaces the first', async (id) => {
  const events = [...FIRST_TRY, start(id), ...block(0, thought('s2')), ...call(1, 'c', '{"x":2}'), ...end()];
  expect(await play(events)).toMatchObject({
    ran: [{ x: 2 }],
    turn: [thought('s2'), use('c', { x: 2 })],
    answered: ['c'],
  });
});

test('a call that is replayed under its id runs once', async () => {
  const { ran, turn, answered } = await play([...FIRST_TRY, start(), ...call(0, 'a', '{"x":1}'), ...end()]);
  expect([ran, turn]).toEqual([[{ x: 1 }], [use(answered[0], { x: 1 })]]);
});

test('a repeated message_start changes nothing', async () => {
  const events = [start(), start(), ...call(0, 'a', '{"x":1}'), start(), ...call(1, 'b', '{"x":2}'), ...end()];
  expect(await play(events)).toMatchObject({ ran: [{ x: 1 }, { x: 2 }], answered: ['a', 'b'] });
});

test('a second message after the end is an error', async () => {
  const { calls } = anthropic.stream([start(), ...block(0, TEXT), ...end(), start('other')]);
  expect((await rejection(drain(calls))).message).toContain('second message');
});

test('a leading {} and a second sending make one call', async () => {
  expect((await play([start(), ...call(0, 'a', '{}', '{"x"', ':1}', '{"x": 1}'), ...end()])).ran).toEqual([{ x: 1 }]);
});

test.each(['{"id": 1234567890123456789}', '{"ids":[1,-9007199254740993]}', '{"n":1e400}', "{'id': 1,}"])(
  '%s is handed on as text, also from a saved reply',
  async (json) => {
    const { calls, reply } = anthropic.stream([start(), ...block(0, TEXT), ...call(1, 'a', json), ...end()]);
    const expected = [{ id: 'a', name: 'write', arguments: json }];
    expect(await drain(calls)).toEqual(expected);
    expect(anthropic.calls(JSON.parse(JSON.stringify(await reply)))).toEqual(expected);
    expect(anthropic.messages(await reply, [])[0].content[1]).toEqual(
      use('a', json.includes("'") ? {} : JSON.parse(json)),
    );
  },
);
