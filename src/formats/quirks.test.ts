import { describe, expect, test } from 'vitest';
import { anthropic } from '../entries/anthropic.js';
import { gemini } from '../entries/gemini.js';
import { openaiChat, openaiResponses } from '../entries/openai.js';
import { drain } from '../testing/calls.js';

const images = [{ mediaType: 'image/png', base64: 'AAAA' }];
const URL = 'data:image/png;base64,AAAA';
const result = (name, fields) => ({ callId: 'c', providerCallId: 'c', name, status: 'ok', content: 'text', ...fields });

describe('openaiChat', () => {
  const part = (index, id, name, text, more) => ({ index, id, function: { name, arguments: text }, ...more });
  const chunks = (deltas, reason = 'tool_calls') => [
    ...deltas.map((delta) => ({ choices: [{ delta: { tool_calls: [delta] } }] })),
    { choices: [{ delta: {}, finish_reason: reason }] },
    { choices: [], usage: { total_tokens: 1 } },
  ];
  const found = async (...given) =>
    (await drain(openaiChat.stream(chunks(...given)).calls)).map((call) => Object.values(call).join(' '));

  test.each([
    ['every index is 0', [part(0, 'a', 'f', '{}'), part(0, 'b', 'f', '{}')], ['a f {}', 'b f {}']],
    ['no index and blank ids', [part(undefined, '', 'f', '{}'), part(undefined, '', 'f', '{}')], [' f {}', ' f {}']],
    ['no ids', [part(0, undefined, 'f', '{}'), part(1, undefined, 'f', '{}')], [' f {}', ' f {}']],
    ['one id at two indexes', [part(0, 'a', 'f', '{}'), part(1, 'a', 'g', '{}')], ['a f {}', 'a g {}']],
    ['a first index of 1 and null arguments', [part(1, 'a', 'f', null), part(1, null, null, '{}')], ['a f {}']],
    ['blank continuations', [part(0, 'a', 'f', '{'), part(0, '', '', '}'), part(1, '', '', '')], ['a f {}']],
    [
      'a name on every delta',
      [part(0, 'a', 'f', '{"a":'), part(0, 'a', 'f', '{}'), part(0, 'a', 'f', '}')],
      ['a f {"a":{}}'],
    ],
    ['arguments as an object', [part(0, 'a', 'f', { n: 1 })], ['a f {"n":1}']],
    [
      'interleaved calls',
      [part(0, 'a', 'f', '{'), part(1, 'b', 'g', '{}'), part(0, null, null, '}')],
      ['a f {}', 'b g {}'],
    ],
  ])('a stream with %s', async (_name, deltas, expected) => {
    expect(await found(deltas, 'stop')).toEqual(expected);
  });

  test('a token limit makes the last call incomplete', async () => {
    expect(await found([part(0, 'a', 'f', '{}'), part(1, 'b', 'f', '')], 'length')).toEqual(['a f {}', 'b f  true']);
  });

  test('reasoning and signatures go back, and a repaired id is on both sides', async () => {
    const extra = { extra_content: { google: { thought_signature: 'sig' } } };
    const thinking = ['Th', 'ink'].map((text) => ({
      choices: [{ delta: { reasoning_content: text, content: null } }],
    }));
    const reply = await openaiChat.stream([...thinking, ...chunks([part(0, '', 'f', '{}', extra)])]).reply;
    expect(reply.usage).toEqual({ total_tokens: 1 });
    expect(openaiChat.messages(reply, [result('f', { callId: 'invented9', providerCallId: undefined })])).toEqual([
      {
        role: 'assistant',
        content: null,
        reasoning_content: 'Think',
        tool_calls: [{ id: 'invented9', type: 'function', function: { name: 'f', arguments: '{}' }, ...extra }],
      },
      { role: 'tool', tool_call_id: 'invented9', content: 'text' },
    ]);
  });

  const text = (text) => ({ type: 'text', text });
  const thought = { type: 'thinking', thinking: [text('Hm')] };
  test.each([
    ['parts, then text', ['', [thought], 'A', ''], [[thought, text('A')]]],
    ['text, then parts', ['A', [text('B')], 'C'], [[text('A'), text('B'), text('C')]]],
    ['text, then no parts', ['A', [], 'B'], ['AB']],
    ['no parts at all', [[]], []],
  ])('content that streams as %s loses nothing, and makes no empty turn', async (_name, contents, expected) => {
    const given = contents.map((content) => ({ choices: [{ delta: { content } }] }));
    const reply = await openaiChat.stream([...given, ...chunks([], 'stop')]).reply;
    expect(openaiChat.messages(reply, []).map(({ content }) => content)).toEqual(expected);
  });

  test.each([
    ['gpt', ['assistant', 'tool', 'user']],
    ['pixtral-large', ['assistant', 'tool', 'assistant', 'user']],
  ])('images follow the tool messages (%s)', (model, roles) => {
    const reply = {
      model,
      choices: [{ message: { role: 'assistant', tool_calls: [{ id: 'c', custom: { name: 'f', input: 'raw' } }] } }],
    };
    expect(openaiChat.calls(reply)).toEqual([{ id: 'c', name: 'f', arguments: { input: 'raw' } }]);
    const messages = openaiChat.messages(reply, [result('f', { images })]);
    expect(messages.map(({ role }) => role)).toEqual(roles);
    expect(messages.at(-1).content[1]).toEqual({ type: 'image_url', image_url: { url: URL } });
  });
});

describe('openaiResponses', () => {
  const checks = [{ id: 'check' }];
  const ITEMS = {
    f: { type: 'function_call', name: 'f', arguments: '{}', caller: { type: 'program', caller_id: 'p' } },
    g: { type: 'custom_tool_call', name: 'g', input: 'raw' },
    shell: { type: 'shell_call', action: { commands: ['ls'], max_output_length: 99 } },
    local_shell: { type: 'local_shell_call', action: { command: ['ls'] } },
    apply_patch: { type: 'apply_patch_call', operation: { type: 'delete_file', path: 'a' } },
    computer: { type: 'computer_call', action: { type: 'wait' }, pending_safety_checks: checks },
  };
  const replyWith = (name) => ({ status: 'completed', output: [{ ...ITEMS[name], call_id: 'c' }] });
  const answers = (name, fields) => openaiResponses.messages(replyWith(name), [result(name, fields)]).slice(1);

  test('each kind of item maps to its tool', () => {
    expect(Object.keys(ITEMS).map((name) => openaiResponses.calls(replyWith(name))[0])).toEqual(
      Object.entries({
        f: '{}',
        g: { input: 'raw' },
        shell: ITEMS.shell.action,
        local_shell: ITEMS.local_shell.action,
        apply_patch: ITEMS.apply_patch.operation,
        computer: { actions: [{ type: 'wait' }], pending_safety_checks: checks },
      }).map(([name, args]) => ({ id: 'c', name, arguments: args })),
    );
  });

  test('a success is answered in each item’s own shape', () => {
    const entry = { stdout: 'out', stderr: 'err', outcome: { type: 'exit', exit_code: 2 } };
    const parts = [
      { type: 'input_text', text: 'text' },
      { type: 'input_image', image_url: URL, detail: 'auto' },
    ];
    expect(Object.keys(ITEMS).flatMap((name) => answers(name, { images, data: { output: [entry] } }))).toEqual([
      { type: 'function_call_output', call_id: 'c', output: parts, caller: ITEMS.f.caller },
      { type: 'custom_tool_call_output', call_id: 'c', output: parts },
      { type: 'shell_call_output', call_id: 'c', output: [entry], max_output_length: 99 },
      { type: 'local_shell_call_output', call_id: 'c', id: 'c', output: 'text' },
      { type: 'apply_patch_call_output', call_id: 'c', status: 'completed', output: 'text' },
      {
        type: 'computer_call_output',
        call_id: 'c',
        output: { type: 'computer_screenshot', image_url: URL },
        acknowledged_safety_checks: checks,
      },
    ]);
    expect(answers('shell')[0].output).toEqual([
      { stdout: 'text', stderr: '', outcome: { type: 'exit', exit_code: 0 } },
    ]);
  });

  test.each(['error', 'timeout', 'cancelled', 'rejected'])('%s never looks like a success', (status) => {
    const outcome = status === 'timeout' ? { type: 'timeout' } : { type: 'exit', exit_code: 1 };
    expect(answers('shell', { status })[0].output).toEqual([{ stdout: '', stderr: 'text', outcome }]);
    expect(answers('apply_patch', { status })[0]).toMatchObject({ status: 'failed', output: 'text' });
    for (const name of ['f', 'g', 'local_shell']) expect(answers(name, { status })[0].output).toBe('text');
    const [screenshot, note] = answers('computer', { status });
    expect(screenshot.output.image_url).toMatch(/^data:image\/png;base64,iVBOR/);
    expect(screenshot.acknowledged_safety_checks).toEqual(status === 'timeout' ? checks : undefined);
    expect(note.content).toMatch(/no screenshot.*text/);
  });

  test('the server’s own calls are left alone', () => {
    const output = [
      { type: 'web_search_call', id: 'ws' },
      { ...ITEMS.shell, call_id: 'a', environment: { type: 'container_reference' } },
      { ...ITEMS.shell, call_id: 'b' },
      { type: 'shell_call_output', call_id: 'b' },
    ];
    expect([openaiResponses.calls({ output }), openaiResponses.messages({ output }, [])]).toEqual([[], output]);
  });

  test.each([{ ...ITEMS.f, status: 'incomplete' }, ITEMS.g])('a token limit makes a $type incomplete', async (item) => {
    const events = [
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.incomplete', response: { status: 'incomplete', output: [item] } },
    ];
    expect(await drain(openaiResponses.stream(events).calls)).toMatchObject([{ incomplete: true }]);
  });

  test('built-in kinds are declared only when asked for', () => {
    const tools = ['shell', 'apply_patch', 'f'].map((name) => ({
      name,
      description: '',
      inputSchema: { type: 'object' },
    }));
    expect(openaiResponses.declare(tools).map(({ type }) => type)).toEqual(['function', 'function', 'function']);
    expect(openaiResponses.declare(tools, { builtIn: true }).map(({ type }) => type)).toEqual([
      'shell',
      'apply_patch',
      'function',
    ]);
  });
});

describe('anthropic', () => {
  const use = { type: 'tool_use', id: 'c', name: 'f', input: {} };
  const streamed = (json, reason) => [
    { type: 'message_start', message: { content: [] } },
    { type: 'content_block_start', index: 0, content_block: use },
    { type: 'content_block_delta', index: 0, delta: { type: 'input_json_delta', partial_json: json } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: reason } },
  ];

  test.each(['{"a":', ''])('input %j at the token limit is incomplete', async (json) => {
    expect(await drain(anthropic.stream(streamed(json, 'max_tokens')).calls)).toMatchObject([{ incomplete: true }]);
  });

  test('input that is not JSON reaches the pool as it is, and goes back as an object', async () => {
    const { calls, reply } = anthropic.stream(streamed('{"a":}', 'tool_use'));
    expect((await drain(calls))[0].arguments).toBe('{"a":}');
    expect((await reply).content[0].input).toEqual({ INVALID_JSON: '{"a":}' });
  });

  test('server tools are left alone, images go in the result, and an error is text', () => {
    const content = [
      { ...use, type: 'server_tool_use', id: 's' },
      { ...use, toolset_name: 'set' },
    ];
    const answer = (fields) => anthropic.messages({ content }, [result('f', { images, ...fields })]);
    const block = { type: 'tool_result', tool_use_id: 'c', toolset_name: 'set' };
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
    expect(answer()).toEqual([
      { role: 'assistant', content },
      { role: 'user', content: [{ ...block, content: [{ type: 'text', text: 'text' }, image] }] },
    ]);
    expect(answer({ status: 'error' })[1].content).toEqual([{ ...block, content: 'text', is_error: true }]);
  });
});

describe('gemini', () => {
  const chunk = (functionCall, finishReason) => ({
    candidates: [{ content: { parts: [{ functionCall }] }, finishReason }],
  });
  const piece = (jsonPath, stringValue) => chunk({ partialArgs: [{ jsonPath, stringValue }], willContinue: true });

  test('an id is echoed and never invented, and images are parts', () => {
    const answer = (call, fields) =>
      gemini.messages(chunk(call, 'STOP'), [result('f', fields)])[1].parts[0].functionResponse;
    expect(answer({ name: 'f' }, { status: 'timeout' })).toEqual({ name: 'f', response: { error: 'text' } });
    expect(answer({ name: 'f', id: 'c' }, { images })).toEqual({
      id: 'c',
      name: 'f',
      response: { output: 'text' },
      parts: [{ inlineData: { mimeType: 'image/png', data: 'AAAA' } }],
    });
  });

  test('a call cut off in its pieces is incomplete, and __proto__ is only a name', async () => {
    const chunks = [
      chunk({ name: 'f', willContinue: true }),
      piece('$.__proto__.x', 'a'),
      { candidates: [{ finishReason: 'MAX_TOKENS' }] },
    ];
    const [call] = await drain(gemini.stream(chunks).calls);
    expect([call.incomplete, JSON.stringify(call.arguments), {}.x]).toEqual([
      true,
      '{"__proto__":{"x":"a"}}',
      undefined,
    ]);
  });

  test('a blocked prompt says so', () => {
    expect(() => gemini.calls({ promptFeedback: { blockReason: 'SAFETY' } })).toThrow('blocked the prompt: SAFETY');
  });
});

test('a Responses stream whose events have no index keeps its calls apart when it is stopped', async () => {
  const added = (id) => ({
    type: 'response.output_item.added',
    item: { type: 'function_call', call_id: id, name: 'add', arguments: '', status: 'in_progress' },
  });
  const delta = (id, text) => ({ type: 'response.function_call_arguments.delta', item_id: id, delta: text });
  const { reply } = openaiResponses.stream([added('a'), delta('a', '{"n":1}'), added('b'), delta('b', '{')]);
  expect((await reply).output.map((item) => [item.call_id, item.arguments])).toEqual([
    ['a', '{"n":1}'],
    ['b', '{'],
  ]);
});
