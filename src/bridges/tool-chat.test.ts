import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { output } from '../entries/index.js';
import { aborted, gate, makePool, never, tool } from '../testing/pool.js';

const text = (value) => ({ type: 'text', value });
const error = (pattern) => ({ type: 'error-text', value: expect.stringMatching(pattern) });
const eventually = (look) => vi.waitFor(look, { timeout: 30_000, interval: 5 });

describe.each(['ai-6', 'ai'])('with %s', (sdk) => {
  let ai, ToolChat, chatServer, call, finish;
  beforeAll(async () => {
    vi.resetModules();
    ai = await import(sdk);
    vi.doMock('ai', () => ai);
    ({ ToolChat } = await import('./tool-chat.js'));
    ({ chatServer, call, finish } = await import('../testing/chat-server.js'));
  }, 120_000);
  afterAll(() => vi.doUnmock('ai'));

  /** The SDK's chat, on the plainest state that it takes. */
  function makeChat({ messages = [], ...init }) {
    const state = {
      status: 'ready',
      messages,
      snapshot: structuredClone,
      pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
      replaceMessage: (index, message) => (state.messages = state.messages.with(index, structuredClone(message))),
    };
    return new ai.AbstractChat({ ...init, state });
  }

  function start(tools, replies, { own, policy, made = makePool(tools, policy), wrap = (it) => it, ...options } = {}) {
    const server = chatServer(ai, tools, replies, own);
    const chat = new ToolChat(made.pool, { transport: wrap(server.transport), ...options }, makeChat);
    const parts = () => chat.chat.messages.flatMap((message) => message.parts).filter((part) => part.toolCallId);
    const states = (...expected) => eventually(() => expect(parts().map(({ state }) => state)).toEqual(expected));
    const idle = () => eventually(() => expect(chat.activity.isBusy).toBe(false));
    async function ask(options) {
      await chat.sendMessage({ text: 'Go.' }, options);
      await idle();
      expect(chat.chat.error).toBeUndefined();
    }
    return { ...made, ...server, chat, parts, states, idle, ask, send: () => void chat.sendMessage({ text: 'Go.' }) };
  }

  const waiting = tool((_args, { signal }) => aborted(signal));
  const serverTool = (fields) => ({ inputSchema: ai.jsonSchema({ type: 'object' }), ...fields });

  test('results, images and failures reach the model, with the request’s own body', async () => {
    const tools = {
      add: tool(({ a }) => a + 1),
      draw: tool(() => output({ text: 'A dot', images: [{ mediaType: 'image/png', base64: 'AAAA' }] })),
      rows: tool(() => output({ text: 'One row', data: [1] })),
      fail: tool(() => Promise.reject(new Error('No luck'))),
    };
    const { ask, heard, requests, parts } = start(tools, [
      [call('add', { a: 1 }), call('draw'), call('rows'), call('fail')],
    ]);
    await ask({ body: { user: 7 } });
    const image = expect.objectContaining({
      type: sdk === 'ai' ? 'file-data' : 'image-data',
      mediaType: 'image/png',
      data: 'AAAA',
    });
    const drawn = { type: 'content', value: [expect.objectContaining({ text: 'A dot' }), image] };
    expect(heard()).toEqual([text('2'), drawn, text('One row'), error(/No luck/)]);
    expect(parts()[2].output.data).toEqual([1]);
    expect(requests.map(({ body }) => body)).toEqual([{ user: 7 }, { user: 7 }]);
  });

  test('calls run side by side, each is answered as it ends, and the chat is busy throughout', async () => {
    const { open, opened } = gate();
    const { send, chat, states, idle } = start({ slow: tool(() => opened), quick: tool(() => 1) }, [
      [call('slow'), call('quick')],
    ]);
    const busy = [];
    chat.onActivity = ({ isBusy }) => busy.push(isBusy);
    send();
    await states('input-available', 'output-available');
    open();
    await idle();
    expect(busy.indexOf(false)).toBe(busy.length - 1);
  });

  test('an id that a provider uses again gets its own answer', async () => {
    const { ask, heard } = start({ echo: tool(({ n }) => n) }, [[call('echo', { n: 1 })], [call('echo', { n: 2 })]]);
    await ask();
    expect(heard()).toEqual([text('1'), text('2')]);
  });

  test('after Stop there is no request, whatever sendAutomaticallyWhen says, and the history is valid', async () => {
    let sendsOn = true;
    const { send, seen, chat, ask, requests, heard } = start({ waiting }, [[call('waiting')]], {
      sendAutomaticallyWhen: () => sendsOn,
    });
    send();
    await seen({ type: 'started' });
    await chat.stop();
    expect(chat.activity.isBusy).toBe(false);
    sendsOn = false;
    await ask();
    expect([requests.length, heard()]).toEqual([2, [error(/cancelled.*may have had effects/)]]);
  });

  test('Stop while the reply streams runs no call, whole or not', async () => {
    const reply = [call('save'), { type: 'tool-input-start', id: 'half', toolName: 'save' }, never()];
    const { send, states, chat, ask, heard, events } = start({ save: tool(() => 1) }, [reply]);
    send();
    await eventually(() => expect(chat.chat.lastMessage?.parts.some((part) => part.toolCallId === 'half')).toBe(true));
    await chat.stop();
    await states('output-error', 'output-error');
    await ask();
    expect(heard()).toEqual([error(/did not run/), error(/did not run/)]);
    expect(events.filter(({ type }) => type === 'queued')).toEqual([]);
  });

  test('a call that a whole reply never completes does not hold up the others', async () => {
    const reply = [{ type: 'tool-input-start', id: 'half', toolName: 'one' }, call('one')];
    const { ask, heard } = start({ one: tool(() => 1) }, [reply]);
    await ask();
    expect(heard()).toEqual([error(/did not run/), text('1')]);
  });

  const dropFinish = (transport) => ({
    async sendMessages(request) {
      const transform = (chunk, stream) => void (chunk.type === 'finish' || stream.enqueue(chunk));
      return (await transport.sendMessages(request)).pipeThrough(new TransformStream({ transform }));
    },
  });
  test.each([
    ['is cut off', () => [finish('length')]],
    ['fails', () => [{ type: 'error', error: new Error('Overloaded') }]],
    ['just stops', () => [], dropFinish],
  ])('no call runs from a reply that %s', async (_name, rest, wrap) => {
    const run = vi.fn();
    const { chat, idle, parts, requests } = start({ save: tool(run) }, [[call('save'), ...rest()]], { wrap });
    await chat.sendMessage({ text: 'Go.' });
    await idle();
    expect(parts()).toMatchObject([{ state: 'output-error', errorText: expect.stringMatching(/did not run/) }]);
    expect([run.mock.calls.length, requests.length]).toEqual([0, 1]);
  });

  test.each(['sendMessage', 'regenerate'])('%s stops the tools that are running', async (action) => {
    const { send, seen, chat, idle, requests, heard } = start({ waiting }, [[call('waiting')]]);
    send();
    await seen({ type: 'started' });
    await chat[action](action === 'sendMessage' ? { text: 'Never mind.' } : undefined);
    await idle();
    await seen({ type: 'failed' });
    expect([requests.length, heard()]).toEqual([2, action === 'sendMessage' ? [error(/cancelled/)] : []]);
  });

  test.runIf(sdk === 'ai')('with the SDK’s queue, a message waits for the tools', async () => {
    const { open, opened } = gate();
    const { send, seen, chat, requests, heard } = start({ slow: tool(() => opened) }, [[call('slow')]], {
      experimental_queue: true,
    });
    send();
    await seen({ type: 'started' });
    await chat.sendMessage({ text: 'And then this.' });
    open('Finished');
    await eventually(() => expect([requests.length, chat.activity.isBusy]).toEqual([3, false]));
    expect(heard()).toEqual([text('Finished')]);
  });

  test('clearing the messages stops the tools', async () => {
    const { send, seen, chat, idle, requests } = start({ waiting }, [[call('waiting')]]);
    send();
    await seen({ type: 'started' });
    chat.setMessages([]);
    await idle();
    expect([chat.chat.messages, requests.length]).toEqual([[], 1]);
  });

  test('the server’s and the provider’s calls are left alone, and start no request', async () => {
    const run = vi.fn();
    const own = { clock: serverTool({ execute: () => 'Noon' }) };
    const reply = [call('clock'), { ...call('search'), providerExecuted: true, dynamic: true }];
    const { ask, states, requests } = start({ clock: tool(run), search: tool(run) }, [reply], { own });
    await ask();
    await states('output-available', 'input-available');
    expect([run.mock.calls.length, requests.length]).toEqual([0, 1]);
  });

  test('the application answers its own calls, and the SDK’s approvals', async () => {
    const own = { pick: serverTool(), pay: serverTool({ needsApproval: true, execute: () => 'Paid' }) };
    const { ask, chat, parts, idle, requests, heard } = start(
      { add: tool(() => 2) },
      [[call('add'), call('pick'), call('pay')]],
      { own },
    );
    await ask();
    await chat.addToolOutput({ tool: 'pick', toolCallId: 'pick', output: 'Red' });
    await idle();
    expect(requests).toHaveLength(1);
    await chat.addToolApprovalResponse({ id: parts()[2].approval.id, approved: true });
    await idle();
    expect(heard()).toEqual([text('2'), text('Red'), text('Paid')]);
  });

  test('a new message answers whatever was left open', async () => {
    const own = { pick: serverTool(), pay: serverTool({ needsApproval: true, execute: () => 'Paid' }) };
    const { ask, heard } = start({}, [[call('pick'), call('pay')]], { own });
    await ask();
    await ask();
    expect(heard()).toEqual([error(/cancelled/), error(/did not run/)]);
  });

  test('a dynamic call is the pool’s by its name', async () => {
    const own = { add: serverTool({ type: 'dynamic' }) };
    const { ask, heard, parts } = start({ add: tool(() => 2) }, [[call('add')]], { own });
    await ask();
    expect([parts()[0].type, heard()]).toEqual(['dynamic-tool', [text('2')]]);
  });

  test('a declared tool that the pool lacks, and a call that the server refuses, are errors', async () => {
    const { ask, heard } = start({ gone: tool(() => 1) }, [[call('gone')], [call('gone', '{"a', 'broken')]], {
      made: makePool({}),
    });
    await ask();
    expect(heard()).toEqual([error(/no tool named "gone"/), error(/./)]);
  });

  test('a call that needs approval, with nobody to ask, is an error', async () => {
    const { ask, heard } = start({ pay: tool(() => 'Paid', { needsApproval: true }) }, [[call('pay')]]);
    await ask();
    expect(heard()).toEqual([error(/needs an approval/)]);
  });

  test('a failure that escalates is the chat’s error, and ends the turn', async () => {
    const onError = vi.fn();
    const tools = { fail: tool(() => Promise.reject(new Error('No luck')), { failFast: true }), waiting };
    const { ask, chat, states, requests } = start(tools, [[call('fail'), call('waiting')]], { onError });
    await ask();
    await states('output-error', 'output-error');
    expect([chat.activity.error.name, onError.mock.calls, requests.length]).toEqual([
      'BatchError',
      [[chat.activity.error]],
      1,
    ]);
    chat.clearError();
    expect(chat.activity.error).toBeUndefined();
  });

  async function savedInMidCall() {
    const { send, seen, chat } = start({ save: waiting }, [[call('save')]]);
    send();
    await seen({ type: 'started' });
    return JSON.parse(JSON.stringify(chat.chat.messages));
  }

  test('restored calls are cancelled, with no worker and no request', async () => {
    const { chat, states, workers, requests, ask, heard } = start({ save: tool(() => 1) }, []);
    chat.setMessages(await savedInMidCall());
    await states('output-error');
    expect([workers, requests]).toEqual([[], []]);
    await ask();
    expect(heard()).toEqual([error(/may have had effects/)]);
  });

  test('a resumed stream runs its new calls, and none that the history had', async () => {
    const messages = await savedInMidCall();
    const chunks = [
      { type: 'start', messageId: messages[1].id },
      ...['save', 'new'].map((toolCallId) => ({
        type: 'tool-input-available',
        toolCallId,
        toolName: 'save',
        input: {},
      })),
      { type: 'finish' },
    ];
    const wrap = (transport) => ({ ...transport, reconnectToStream: async () => ReadableStream.from(chunks) });
    const { chat, idle, heard } = start({ save: tool(() => 'Saved') }, [], { messages, wrap });
    await Promise.all([chat.restore(), chat.chat.resumeStream()]);
    await idle();
    expect(heard()).toEqual([error(/may have had effects/), text('Saved')]);
  });

  test('two chats on one pool keep their answers and their Stop apart, even with the same ids', async () => {
    const { open, opened } = gate();
    const tools = { echo: tool(async ({ n }) => (await opened, n)) };
    const made = makePool(tools);
    const chats = [1, 2, 3].map((n) => start(tools, [[call('echo', { n })]], { made }));
    for (const { send } of chats) send();
    await eventually(() => expect(made.pool.stats().calls.running).toBe(3));
    await chats[0].chat.stop();
    open();
    await Promise.all(chats.map(({ idle }) => idle()));
    expect(chats.map(({ heard }) => heard())).toEqual([[], [text('2')], [text('3')]]);
  });
});
