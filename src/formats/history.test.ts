import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as anthropicApi from '../../e2e/providers/anthropic.mjs';
import * as geminiApi from '../../e2e/providers/gemini.mjs';
import * as chatApi from '../../e2e/providers/openai-chat.mjs';
import * as responsesApi from '../../e2e/providers/openai-responses.mjs';
import { anthropic } from '../entries/anthropic.js';
import { gemini } from '../entries/gemini.js';
import { openaiChat, openaiResponses } from '../entries/openai.js';

const result = (name, fields) => ({ callId: 'c', providerCallId: 'c', name, status: 'ok', content: 'text', ...fields });
const FORMATS = {
  openaiChat: [
    openaiChat,
    chatApi,
    'messages',
    (turns) => turns[0].tool_calls[0].function,
    (r) => [r.choices[0].message],
  ],
  openaiResponses: [openaiResponses, responsesApi, 'input', (turns) => turns[2], (reply) => reply.output],
  anthropic: [
    anthropic,
    anthropicApi,
    'messages',
    (turns) => turns[0].content[2],
    ({ role, content }) => [{ role, content }],
  ],
  gemini: [gemini, geminiApi, 'contents', (turns) => turns[0].parts[1].functionCall, (r) => [r.candidates[0].content]],
};

describe.each(Object.entries(FORMATS))('%s', (_format, [format, api, field, callIn, turnOf]) => {
  const replyWith = (name, args) => api.whole({ text: 'Hi', calls: [{ id: 'c', name, args }] });

  /** The call's name and arguments as they go back, once the stand-in API has accepted them. */
  function replayed(name, args, answer = result(name)) {
    const reply = replyWith(name, args);
    const before = structuredClone(reply);
    const turns = format.messages(reply, [answer]);
    expect(reply).toEqual(before);
    expect(api.read({ [field]: turns }).refusal).toBeUndefined();
    const call = callIn(turns);
    return [call.name, call.input ?? call.args ?? JSON.parse(call.arguments)];
  }

  test('a clean turn goes back as it came, and `answers` is the rest', () => {
    const reply = replyWith('add', { n: 1 });
    const answers = format.answers(reply, [result('add')]);
    expect(answers).toHaveLength(1);
    expect(format.messages(reply, [result('add')])).toEqual([...turnOf(reply), ...answers]);
    expect(format.answers(api.whole({ text: 'Hi', calls: [] }), [])).toEqual([]);
    expect(JSON.stringify(format.answers(reply, []))).toContain('cancelled');
  });

  test('a repaired call goes back as it ran', () => {
    const repaired = result('add', { arguments: { n: 2 }, repairs: ['n was a string.'] });
    expect(replayed('functions.Add', { n: '2' }, repaired)).toEqual(['add', { n: 2 }]);
    expect(replayed('add', "{'n': 2,}", repaired)).toEqual(['add', { n: 2 }]);
    expect(replayed('add<|channel|>commentary', { n: 1 }, result('add'))).toEqual(['add', { n: 1 }]);
  });

  test.each(['{"n":', '{"n":1}{"n":2}', '[1]', 'null', '"text"', ' ', 'hello'])(
    'arguments %j go back as {}',
    (text) => {
      expect(replayed('add', text)).toEqual(['add', {}]);
    },
  );

  test('arguments that were encoded twice go back once', () => {
    expect(replayed('add', JSON.stringify('{"n":1}'))).toEqual(['add', { n: 1 }]);
  });

  test.each([
    ['', 'unnamed'],
    ['查找', 'unnamed'],
    ['no such<tool>', 'no_such_tool_'],
    ['1 x', '_1_x'],
    ['x'.repeat(500), 'x'.repeat(63)],
  ])('an illegal name goes back legal (%#)', (name, legal) => {
    expect(replayed(name, {})).toEqual([legal, {}]);
  });

  test('whatever the model writes, the history is accepted', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.json());
    const property = fc.property(text, text, (name, args) => {
      expect(replayed(name, args || ' ')[0]).toMatch(/^[\w.:-]{1,128}$/);
    });
    fc.assert(property, { seed: 7, numRuns: 200 });
  });
});

describe('openaiChat', () => {
  const replyWith = (message) => ({ choices: [{ finish_reason: 'stop', message: { role: 'assistant', ...message } }] });
  const replayed = (call, answer) =>
    openaiChat.messages(replyWith({ tool_calls: [{ id: 'c', ...call }] }), [answer])[0].tool_calls[0];

  test('whole JSON keeps its spacing and digits, an object stays one, and none is {}', () => {
    const sent = (given) => replayed({ function: { name: 'f', arguments: given } }, result('f')).function.arguments;
    const exact = '{ "id": 1234567890123456789 }';
    expect([exact, { n: 1 }, '', null, undefined].map(sent)).toEqual([exact, { n: 1 }, '{}', '{}', '{}']);
  });

  test.each([{}, { name: '', input: '' }, null])('a custom of %j does not hide the function', (custom) => {
    const called = { name: 'f', arguments: '{}' };
    expect(replayed({ function: called, custom }, result('f'))).toEqual({ id: 'c', function: called });
  });

  test('free text stays text', () => {
    const call = { custom: { name: 'G', input: '{"a":' }, function: { name: '', arguments: '' } };
    expect(replayed(call, result('g'))).toEqual({ id: 'c', custom: { name: 'g', input: '{"a":' } });
    expect(replayed(call, result('g', { arguments: { code: 'x' } })).custom.input).toBe('{"a":');
    expect(replayed(call, result('g', { arguments: { input: 'x' } })).custom.input).toBe('x');
  });

  test('a refusal is the content of its turn, and `parsed` is left out', () => {
    expect(openaiChat.messages(replyWith({ content: null, refusal: 'No.', parsed: null }), [])).toEqual([
      { role: 'assistant', content: 'No.', refusal: 'No.' },
    ]);
  });
});

describe('openaiResponses', () => {
  const replayed = (item, answer) => openaiResponses.messages({ output: [{ ...item, call_id: 'c' }] }, [answer])[0];

  test.each([
    ['crm_find', { type: 'function_call', namespace: 'crm', name: 'find', arguments: '{}' }],
    ['find', { type: 'custom_tool_call', namespace: 'crm', name: 'find', input: '{' }],
  ])('a call in a namespace that ran %s goes back as it came', (name, item) => {
    expect(replayed(item, result(name))).toEqual({ ...item, call_id: 'c' });
  });

  test('a built-in item keeps its shape after a repair', () => {
    const item = { type: 'shell_call', action: { commands: ['ls'], timeout_ms: null } };
    expect(replayed(item, result('shell', { arguments: { commands: ['ls'] } }))).toEqual({ ...item, call_id: 'c' });
  });

  test('a response that is not ready has nothing to run or append', () => {
    const reply = {
      ...responsesApi.whole({ text: 'Hi', calls: [{ id: 'c', name: 'f', args: {} }] }),
      status: 'in_progress',
    };
    expect([openaiResponses.calls(reply), openaiResponses.messages(reply, [])]).toEqual([[], []]);
  });
});

describe('anthropic', () => {
  const thought = { type: 'thinking', thinking: 'Hm', signature: 's' };
  const search = { type: 'server_tool_use', id: 's', name: 'web_search', input: {} };
  const text = { type: 'text', text: 'So' };

  test('a call before a thought is not rewritten', () => {
    const content = [{ type: 'tool_use', id: 'c', name: 'Add', input: { n: '2' } }, thought, text];
    expect(anthropic.messages({ content }, [result('add', { arguments: { n: 2 } })])[0].content).toEqual(content);
  });

  test.each([
    ['refusal', [], undefined],
    ['refusal', [thought, search], undefined],
    ['refusal', [{ type: 'fallback' }], undefined],
    ['refusal', [text, search], [text]],
    ['pause_turn', [text, search], [text, search]],
  ])('a turn that ends in %s is valid (%#)', (reason, content, kept) => {
    expect(anthropic.messages({ stop_reason: reason, content }, [])[0]?.content).toEqual(kept);
  });
});

describe('gemini', () => {
  const replyWith = (parts, finishReason = 'STOP') => ({ candidates: [{ finishReason, content: { parts } }] });
  const image = (data) => ({ inlineData: { mimeType: 'image/png', data } });
  const response = { name: 'f', response: { output: 'text' } };
  const partsFor = (modelVersion) => {
    const reply = { ...replyWith([{ functionCall: { name: 'f' } }, { functionCall: { name: 'f' } }]), modelVersion };
    const results = ['A', 'B'].map((base64) => result('f', { images: [{ mediaType: 'image/png', base64 }] }));
    return gemini.messages(reply, results)[1].parts;
  };

  test.each(['gemini-2.5-flash', 'models/gemini-2.0-flash-001', 'gemini-1.5-pro'])(
    '%s has images beside the answers',
    (model) => {
      expect(partsFor(model)).toEqual([
        { functionResponse: response },
        { functionResponse: response },
        image('A'),
        image('B'),
      ]);
    },
  );

  test.each(['gemini-3-flash-preview', 'gemini-3.1-pro', 'gemini-10-pro'])('%s has them inside', (model) => {
    expect(partsFor(model)).toEqual(
      ['A', 'B'].map((data) => ({ functionResponse: { ...response, parts: [image(data)] } })),
    );
  });

  test('`answers` has the name that the kept turn has', () => {
    const [{ parts }] = gemini.answers(replyWith([{ functionCall: { name: 'default_api.f' } }]), [result('f')]);
    expect(parts[0].functionResponse.name).toBe('default_api.f');
  });

  test('a refusal leaves nothing', async () => {
    const blocked = { promptFeedback: { blockReason: 'SAFETY' } };
    for (const reply of [replyWith([{ text: '' }], 'SAFETY'), blocked, await gemini.stream([blocked]).reply]) {
      expect([gemini.ending(reply), gemini.messages(reply, [])]).toEqual(['refused', []]);
    }
  });

  test('the model is told of a malformed call, so the history ends with the user', () => {
    expect(gemini.messages(replyWith([{ text: 'So' }], 'MALFORMED_FUNCTION_CALL'), [])).toEqual([
      { role: 'model', parts: [{ text: 'So' }] },
      { role: 'user', parts: [{ text: expect.stringContaining('could not be parsed') }] },
    ]);
  });
});
