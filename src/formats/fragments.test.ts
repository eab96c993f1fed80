// Streams as gateways really cut them.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gemini } from '../entries/gemini.js';
import { openaiChat, openaiResponses } from '../entries/openai.js';
import { codes, drain, makePool, tool } from '../testing/pool.js';

const _ = undefined;

describe('openaiChat', () => {
  const part = (index, id, name, text, more) => ({ index, id, function: { name, arguments: text }, ...more });
  const chunk = (delta) => ({ choices: [{ delta }] });
  const end = (reason = 'tool_calls') => ({ choices: [{ delta: {}, finish_reason: reason }] });
  const chunks = (deltas, reason) => [...deltas.map((delta) => chunk({ tool_calls: [delta] })), end(reason)];
  const shown = (calls) => calls.map((call) => Object.values(call).join(' '));
  const X = '{"x":1}';
  const Y = '{"x":2}';
  const pieces = (index, id) => [part(index, id, 'f', '{"x"'), part(index, _, _, ':1}')];

  test.each([
    ['{} and then the arguments, name repeated', [part(0, 'a', 'f', '{}'), part(0, 'a', 'f', X)]],
    ['{} and then bare fragments', [part(0, 'a', 'f', '{}'), part(0, _, _, '{"x"'), part(0, _, _, ':1}')]],
    ['{} as an object first', [part(0, 'a', 'f', {}), part(0, 'a', 'f', { x: 1 })]],
    ['{} and then the arguments at another index', [part(0, 'a', 'f', '{}'), ...pieces(1, 'a')]],
    ['{} after the arguments', [...pieces(0, 'a'), part(0, 'a', 'f', '{}'), part(0, _, _, '{ }')]],
    ['a new id on each fragment', [part(0, 'a', 'f', ''), part(0, 'b', _, '{"x"'), part(0, 'c', _, ':1}')]],
    ['a new id on the only fragment', [part(0, 'a', 'f', ''), part(0, 'b', 'f', X)]],
    [
      'a new id and the name on each fragment',
      ['', '{"x"', ':1}', ''].map((text, at) => part(0, 'abcd'[at], 'f', text)),
    ],
    ['a new id on each fragment, and no index', [part(_, 'a', 'f', '{"x"'), part(_, 'b', _, ':1}')]],
    ['a new index on each fragment', [part(0, 'a', 'f', ''), part(1, _, _, '{"x"'), part(2, 'a', _, ':1}')]],
    ['the text again', [...pieces(0, 'a'), part(0, _, _, X)]],
    ['the whole call again, twice', [...pieces(0, 'a'), part(0, 'a', 'f', X), part(0, 'a', 'f', X)]],
    ['the text again, spaced', [...pieces(0, 'a'), part(0, _, 'f', '{ "x": 1 }')]],
    ['the text again, under yet another id', [part(0, 'a', 'f', '{"x"'), part(0, 'b', _, ':1}'), part(0, 'c', 'f', X)]],
    [
      'all the text so far each time',
      ['{', '{"x', '{"x":', X].map((text) => part(0, 'a', _, text)).concat(part(0, _, 'f')),
    ],
    ['an empty custom', pieces(0, 'a').map((delta) => ({ ...delta, custom: { name: '', input: '' } }))],
  ])('one call from %s', async (_name, deltas) => {
    const { calls, reply } = openaiChat.stream(chunks(deltas));
    expect(shown(await drain(calls))).toEqual([`a f ${X}`]);
    expect(shown(openaiChat.calls(await reply))).toEqual([`a f ${X}`]);
  });

  test.each([
    ['equal calls under two ids', [part(0, 'a', 'f', X), part(0, 'b', 'f', X)], [`a f ${X}`, `b f ${X}`]],
    ['equal calls without ids', [part(0, _, 'f', X), part(0, _, 'f', X)], [` f ${X}`, ` f ${X}`]],
    ['different calls under one id', [part(0, 'a', 'f', X), part(0, 'a', 'f', Y)], [`a f ${X}`, `a f ${Y}`]],
    ['calls without arguments', [part(0, 'a', 'f', ''), part(0, 'b', 'f', '')], ['a f ', 'b f ']],
    ['a broken call and a whole one', [part(0, 'a', 'f', '{"x":1'), part(0, 'b', 'f', Y)], ['a f {"x":1', `b f ${Y}`]],
    [
      'calls that each have a new id on each fragment',
      ['{"x"', ':1}', '{"x"', ':1}'].map((text, at) => part(0, 'abcd'[at], 'f', text)),
      [`a f ${X}`, `c f ${X}`],
    ],
    [
      'placeholders for both, and then arguments for both',
      [part(0, 'a', 'f', '{}'), part(1, 'b', 'f', '{}'), part(0, _, _, X), part(1, _, _, Y)],
      [`a f ${X}`, `b f ${Y}`],
    ],
    [
      'calls at one index that are both sent again',
      [part(0, 'a', 'f', X), part(0, 'b', 'g', Y), part(0, 'a', 'f', X), part(0, 'b', 'g', Y)],
      [`a f ${X}`, `b g ${Y}`],
    ],
    ['two different objects', [part(0, 'a', 'f', X), part(0, _, _, Y)], [`a f ${X}${Y}`]],
    ['a nested object left open', [part(0, 'a', 'f', '{"x":'), part(0, _, _, X)], [`a f {"x":${X}`]],
    ['{} and then a cut-off object', [part(0, 'a', 'f', '{}'), part(0, _, _, '{"x":')], ['a f {"x":']],
    ['sloppy text', [part(0, 'a', 'f', "{'x': 1,"), part(0, _, _, '}<|end|>')], ["a f {'x': 1,}<|end|>"]],
  ])('%s: nothing is merged or mended', async (_name, deltas, expected) => {
    expect(shown(await drain(openaiChat.stream(chunks(deltas)).calls))).toEqual(expected);
  });

  test('any arguments survive any cut, with any of the quirks', async () => {
    const values = fc.dictionary(fc.constantFrom('a', '{', '"'), fc.oneof(fc.jsonValue(), fc.constant('}{\\"')), {
      minKeys: 1,
    });
    const quirks = fc.subarray(['placeholder', 'names', 'again', 'ids']);
    const property = fc.asyncProperty(values, fc.integer({ min: 1, max: 6 }), quirks, async (value, size, has) => {
      const text = JSON.stringify(value);
      const texts = text.match(new RegExp(`[^]{1,${size}}`, 'g'));
      if (has.includes('again')) texts.push(text);
      const idAt = (at) => (has.includes('ids') ? `id${at}` : 'a');
      const deltas = texts.map((piece, at) => part(0, idAt(at), has.includes('names') ? 'f' : _, piece));
      // Under a new id and the name, what follows `{}` is another call.
      const hasPlaceholder = has.includes('placeholder') && !(has.includes('ids') && has.includes('names'));
      const all = [part(0, 'a', 'f', hasPlaceholder ? '{}' : ''), ...deltas];
      expect(shown(await drain(openaiChat.stream(chunks(all)).calls))).toEqual([`a f ${text}`]);
    });
    await fc.assert(property, { seed: 6, numRuns: 500 });
  });

  test('a call that gets a second object after it was given does not run', async () => {
    const { pool } = makePool({ f: tool(() => 'ran') });
    const deltas = [part(0, 'a', 'f', X), part(1, 'b', 'f', Y), part(0, _, _, Y)];
    expect(codes(await pool.run(openaiChat.stream(chunks(deltas)).calls))).toEqual(['incomplete_call', 'ok']);
  });

  test('a signature that comes with the second sending is kept', async () => {
    const extra = { extra_content: { google: { thought_signature: 'sig' } } };
    const reply = await openaiChat.stream(chunks([...pieces(0, 'a'), part(0, 'a', 'f', X, extra)])).reply;
    expect(reply.choices[0].message.tool_calls).toMatchObject([extra]);
  });

  test('free text is joined as it is, but not twice', async () => {
    const custom = (name, input) => ({ index: 0, id: 'a', custom: { name, input }, function: { name: '' } });
    const deltas = [custom('g', '{}'), custom(_, '{}'), custom('g', '{}{}')];
    expect(await drain(openaiChat.stream(chunks(deltas)).calls)).toEqual([
      { id: 'a', name: 'g', arguments: { input: '{}{}' } },
    ]);
  });

  // Reading the text again for each delta would go through hundreds of gigabytes.
  test('a name on every delta does not make the text be read again', async () => {
    const piece = `{${'v'.repeat(98)}}`;
    const middle = Array.from({ length: 100_000 }, () => part(0, 'a', 'f', piece));
    const calls = await drain(
      openaiChat.stream(chunks([part(0, 'a', 'f', '{"code":"'), ...middle, part(0, 'a', 'f', '"}')])).calls,
    );
    expect(calls.map((call) => JSON.parse(call.arguments).code.length)).toEqual([10_000_000]);
  }, 60_000);

  test('a long broken call is not read again for each call after it', async () => {
    const later = Array.from({ length: 30_000 }, (_item, at) => part(at + 1, `id${at}`, 'f', X));
    const broken = part(0, 'a', 'f', `{"x":[${'1,'.repeat(2_000_000)}]}`);
    expect(await drain(openaiChat.stream(chunks([broken, ...later])).calls)).toHaveLength(30_001);
  }, 60_000);

  describe('reasoning_details', () => {
    const thought = (index, fields) => ({ type: 'reasoning.text', format: 'anthropic-claude-v1', index, ...fields });
    const sealed = (id) => ({ type: 'reasoning.encrypted', index: 0, id, data: id });
    const summary = (text) => ({ type: 'reasoning.summary', index: 0, summary: text });
    async function replayed(details, reason = 'stop') {
      const deltas = [{ content: 'Hi' }, ...details.map((detail) => ({ reasoning_details: [detail] }))];
      const reply = await openaiChat.stream([...deltas.map(chunk), end(reason)]).reply;
      return openaiChat.messages(reply, [])[0].reasoning_details;
    }

    test('those of one index are joined to their signature', async () => {
      const details = [
        thought(0, { text: 'Let', signature: '' }),
        thought(1, { text: 'Or' }),
        thought(0, { text: ' me', signature: null }),
        thought(0, { signature: 's0' }),
        thought(1, { text: null, signature: 's1' }),
        thought(1, { text: 'Next' }),
        thought(1, { signature: 's2' }),
      ];
      expect(await replayed(details)).toEqual([
        thought(0, { text: 'Let me', signature: 's0' }),
        thought(1, { text: 'Or', signature: 's1' }),
        thought(1, { text: 'Next', signature: 's2' }),
      ]);
    });

    test('encrypted ones stay apart', async () => {
      const details = [summary('a'), summary('b'), sealed('x'), sealed('y')];
      expect(await replayed(details)).toEqual([summary('ab'), sealed('x'), sealed('y')]);
    });

    test('one that was cut off before its signature is left out', async () => {
      expect(await replayed([thought(0, { text: 'Let' })], 'length')).toEqual([]);
    });
  });
});

describe('openaiResponses', () => {
  const item = (id, text) => ({ type: 'function_call', call_id: id, name: 'f', arguments: text, status: 'completed' });
  const event = (type, fields) => ({ type: `response.${type}`, output_index: 0, ...fields });
  const completed = (...output) => event('completed', { response: { status: 'completed', output } });
  const added = (id) => event('output_item.added', { item: item(id, '') });
  const done = (id, text) => event('output_item.done', { item: item(id, text) });
  const deltas = (...texts) => texts.map((delta) => event('function_call_arguments.delta', { delta }));
  const X = '{"x":1}';

  test.each([
    ['only the deltas', [added('a'), ...deltas('{}', '{"x"', ':1}', X), done('a', ''), completed(item('a', ''))]],
    [
      'only arguments.done',
      [added('a'), event('function_call_arguments.done', { arguments: X }), done('a', '{}'), completed()],
    ],
    ['only the whole response', [added('a'), done('a', ''), completed(item('a', X))]],
    ['only a second item, after {}', [done('a', '{}'), done('a', X), completed()]],
    ['a response whose status is stale', [done('a', X), event('completed', { response: { status: 'in_progress' } })]],
  ])('arguments that are in %s reach the tool', async (_name, events) => {
    const { pool } = makePool({ f: tool((args) => args) });
    const { calls, reply } = openaiResponses.stream(events);
    const results = await pool.run(calls);
    expect(results.map(({ content }) => content)).toEqual([X]);
    expect(openaiResponses.messages(await reply, results)[0]).toEqual(item('a', X));
  });

  test('items that are all numbered 0 are all kept', async () => {
    const { reply } = openaiResponses.stream([added('a'), done('a', X), added('b'), done('b', X), completed()]);
    expect((await reply).output).toEqual([item('a', X), item('b', X)]);
  });

  test('a namespace is on the call, streamed or whole', async () => {
    const output = [{ ...item('a', X), namespace: 'crm' }];
    const { calls } = openaiResponses.stream([event('output_item.done', { item: output[0] }), completed()]);
    const expected = [{ id: 'a', name: 'f', namespace: 'crm', arguments: X }];
    expect([await drain(calls), openaiResponses.calls({ output })]).toEqual([expected, expected]);
  });
});

describe('gemini', () => {
  const chunk = (part, finishReason) => ({ candidates: [{ content: { parts: [part] }, finishReason }] });

  test('a name on every piece makes one call', async () => {
    const piece = (stringValue, willContinue) =>
      chunk({ functionCall: { name: 'f', partialArgs: [{ jsonPath: '$.x', stringValue }], willContinue } });
    const { calls } = gemini.stream([piece('a', true), piece('b'), chunk({ text: '' }, 'STOP')]);
    expect(await drain(calls)).toEqual([{ name: 'f', arguments: { x: 'ab' } }]);
  });

  test('an unexpected call is answered as unknown, not as cut off', async () => {
    const { pool } = makePool({ f: tool(() => 'ran') });
    const reply = chunk({ functionCall: { name: 'missing', args: {} } }, 'UNEXPECTED_TOOL_CALL');
    for (const calls of [gemini.calls(reply), gemini.stream([reply]).calls]) {
      expect(codes(await pool.run(calls))).toEqual(['unknown_tool']);
    }
  });
});
