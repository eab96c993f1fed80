import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { anam } from '../entries/anam.js';
import { attachChannel } from '../entries/channel.js';
import { geminiLive } from '../entries/gemini.js';
import { FatalError, output } from '../entries/index.js';
import { openaiRealtime } from '../entries/openai.js';
import { engines, realtimeDone, realtimeItem } from '../testing/engines.js';
import { gate, makePool, never, tool } from '../testing/pool.js';

afterEach(() => vi.useRealTimers());

const flush = () => new Promise(setImmediate);
const PROTOCOLS = { anam: () => anam({ sessionId: 'session' }), openaiRealtime, geminiLive };

function connect(name, options, protocol = PROTOCOLS[name]()) {
  const release = gate();
  const order = vi.fn(() => 'Ordered');
  const made = makePool({
    echo: tool(({ text }) => text),
    order: tool(order),
    slow: tool(() => release.opened),
    hang: tool(never, { timeoutMs: Infinity }),
    asks: tool(never, { needsApproval: true }),
    fatal: tool(() => Promise.reject(new FatalError('The end'))),
    picture: tool(() => output({ text: 'Big', images: [{ mediaType: 'image/png', base64: 'A'.repeat(1e5) }] })),
  });
  const texts = [];
  const transport = Object.assign(new EventTarget(), { send: (text) => texts.push(text) });
  const onError = vi.fn();
  const channel = attachChannel(made.pool, transport, protocol, { onError, ...options });
  const raw = (data) => transport.dispatchEvent(new MessageEvent('message', { data }));
  const say = (...messages) => messages.flat().forEach((message) => raw(JSON.stringify(message)));
  const sent = () => texts.map((text) => JSON.parse(text));
  const answers = () => sent().map(engines[name].answer).filter(Boolean);
  /** Resolves once that call has ended in the pool, and whatever follows from that has been sent. */
  const ended = async (callId) => {
    await Promise.any(['finished', 'failed', 'deferred'].map((type) => made.seen({ type, callId })));
    await flush();
  };
  return { ...made, order, transport, channel, onError, release, texts, raw, say, sent, answers, ended };
}

describe.each(Object.keys(PROTOCOLS))('%s', (name) => {
  const { call, interrupt } = engines[name];

  test('a scope answers with its own tools and policy, and its end cancels its calls', async () => {
    const { pool, seen } = connect(name);
    const scope = pool.scope({
      tools: ['echo', 'asks', 'hang'],
      approve: () => ({ decision: 'reject', message: 'No' }),
    });
    const sent = [];
    const transport = Object.assign(new EventTarget(), { send: (text) => sent.push(JSON.parse(text)) });
    attachChannel(scope, transport, PROTOCOLS[name]());
    const calls = [call('a', 'echo', { text: 'Hi' }), call('b', 'order'), call('c', 'asks'), call('d', 'hang')];
    for (const message of calls.flat()) {
      transport.dispatchEvent(new MessageEvent('message', { data: JSON.stringify(message) }));
    }
    const ends = { a: 'finished', b: 'failed', c: 'failed', d: 'started' };
    await Promise.all(Object.entries(ends).map(([callId, type]) => seen({ type, callId })));
    scope.dispose();
    await seen({ type: 'failed', callId: 'd' });
    await flush();
    expect(sent.map(engines[name].answer).filter(Boolean).sort()).toEqual([
      ['a', 'Hi'],
      ['b', expect.stringContaining('no tool named')],
      ['c', expect.stringMatching(/No$/)],
      ['d', expect.stringContaining('cancelled')],
    ]);
  });

  test('an id runs once and is answered once, also when the tool is unknown, silent or unapproved', async () => {
    const { say, answers, ended, events } = connect(name);
    for (const [id, called] of Object.entries({ a: 'echo', b: 'nope', c: 'asks' })) {
      say(call(id, called), call(id, called));
      await ended(id);
      say(call(id, called));
    }
    await flush();
    expect(answers()).toEqual([
      ['a', '(no output)'],
      ['b', expect.stringContaining('no tool named')],
      ['c', expect.stringContaining('needs an approval')],
    ]);
    expect(events.filter(({ type }) => type === 'queued')).toHaveLength(3);
  });

  test.each(['close()', 'close', 'error', 'connection'])(
    '%s cancels what is running, and nothing is sent',
    async (how) => {
      const connection = Object.assign(new EventTarget(), { connectionState: 'failed' });
      const { say, seen, channel, transport, ended, texts, events } = connect(name, { connection });
      say(call('a', 'hang'));
      await seen({ type: 'started' });
      if (how === 'close()') channel.close();
      else if (how === 'connection') connection.dispatchEvent(new Event('connectionstatechange'));
      else transport.dispatchEvent(new Event(how));
      say(call('b', 'echo'));
      await ended('a');
      expect([texts, events.filter(({ callId }) => callId === 'b')]).toEqual([[], []]);
    },
  );

  test('malformed, binary and unknown messages are passed over', async () => {
    const { raw, say, ended, answers, onError } = connect(name);
    for (const data of ['', '{', 'null', '[]', '7', null, new Uint8Array([255, 0]).buffer, new Blob(['\0'])]) raw(data);
    // Every message with one field, at any depth, replaced by something else.
    const broken = (value, junk) =>
      Object(value) === value
        ? [
            junk,
            ...Object.keys(value).flatMap((key) =>
              broken(value[key], junk).map((part) => Object.assign(structuredClone(value), { [key]: part })),
            ),
          ]
        : [junk];
    for (const junk of [null, 5, [], {}, 'x'])
      say(
        [...call('z', 'echo'), interrupt('z')].flatMap((message) => broken(message, junk)).map((message) => [message]),
      );
    say(call('a', 'echo', { text: 'alive' }));
    await ended('a');
    expect(answers()).toContainEqual(['a', 'alive']);
    expect(onError).not.toHaveBeenCalled();
  });

  test('a result is cut to fit, counted in UTF-8 bytes', async () => {
    const text = fc.string({ unit: fc.constantFrom('a', '😀', '語', '"', '\u0001'), minLength: 700, maxLength: 900 });
    const { say, ended, texts, answers } = connect(name, { maxMessageBytes: 600 });
    for (const [index, long] of fc.sample(text, { seed: 5, numRuns: 20 }).entries()) {
      say(call(`id${index}`, 'echo', { text: `head${long}tail` }));
      await ended(`id${index}`);
      expect(answers().at(-1)[1]).toMatch(/^head[^\ufffd]*characters cut[^\ufffd]*tail$/);
      const bytes = Buffer.byteLength(texts.findLast((sent) => sent.includes('head')));
      expect([bytes > 580, bytes <= 600]).toEqual([true, true]);
    }
  });

  test.each([{ send: () => JSON.parse('{') }, { readyState: 2 }])(
    'a send that fails is reported (%#)',
    async (fault) => {
      const { say, ended, transport, onError } = connect(name);
      Object.assign(transport, fault);
      say(call('a', 'echo'));
      await ended('a');
      expect(onError.mock.calls[0][0]).toMatchObject({
        message: expect.stringContaining('could not be sent'),
        cause: expect.any(Error),
      });
    },
  );

  test('a failure that escalates is answered and reported', async () => {
    const { say, ended, answers, onError } = connect(name);
    say(call('a', 'fatal'));
    await ended('a');
    expect([answers()[0][1], onError.mock.calls[0][0].name]).toEqual([
      expect.stringContaining('The end'),
      'BatchError',
    ]);
  });
});

describe('anam', () => {
  const { call, event, interrupt } = engines.anam;

  test('echoes the correlation fields, and ignores other sessions and server tools', async () => {
    const { say, ended, sent } = connect('anam');
    say(event('toolCallStarted', 'b', { tool_name: 'echo', session_id: 'other' }));
    say(event('toolCallStarted', 'c', { tool_name: 'echo', tool_type: 'server' }));
    say(
      call('a', 'echo', { text: 'hi' }),
      event('toolCallFailed', 'a', { session_id: 'other' }),
      event('toolCallCompleted', 'a'),
    );
    await ended('a');
    expect(sent()).toEqual([
      {
        message_type: 'tool_result',
        session_id: 'session',
        tool_call_id: 'a',
        user_action_correlation_id: 'action-a',
        timestamp_user_action: '2026-01-01T00:00:00Z',
        result: 'hi',
      },
    ]);
  });

  test('a failure is final, whether a completion or the start comes after it', async () => {
    const { say, ended, answers } = connect('anam');
    say(
      call('a', 'hang'),
      interrupt('a'),
      event('toolCallCompleted', 'a'),
      interrupt('b'),
      call('b', 'echo'),
      call('c', 'echo'),
    );
    await ended('c');
    expect(answers().map(([id]) => id)).toEqual(['c']);
  });

  test('the pool’s listeners hear of a call’s end once, whatever the engine reports', async () => {
    const { say, ended, events, release } = connect('anam');
    say(call('awaited', 'echo'), call('failing', 'nope'), call('forgotten', 'slow'));
    say(event('toolCallCompleted', 'forgotten'));
    await Promise.all([ended('awaited'), ended('failing')]);
    say(event('toolCallCompleted', 'awaited'), interrupt('failing'));
    release.open();
    await ended('forgotten');
    const ends = events.filter(({ result }) => result).map(({ callId, type }) => `${callId} ${type}`);
    expect(ends.sort()).toEqual(['awaited finished', 'failing failed', 'forgotten finished']);
  });

  test('declares what is awaited, with the engine’s deadline after ours', () => {
    const tools = [500, 30_000, Infinity].map((timeoutMs, at) => ({
      name: `t${at}`,
      description: '',
      inputSchema: {},
      timeoutMs,
    }));
    const declared = (options) => anam.declare(tools, options).map((one) => [one.awaitResult, one.toolTimeoutSeconds]);
    expect(declared({ awaitResult: { t1: false } })).toEqual([
      [true, 3],
      [false, 32],
      [true, 600],
    ]);
    expect(declared({ awaitResult: false }).map(([awaited]) => awaited)).toEqual([false, false, false]);
  });

  test('a tool with no timeout is still answered before the engine gives up', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const { say, seen, answers } = connect('anam');
    say(call('a', 'hang'));
    await seen({ type: 'started' });
    await vi.advanceTimersByTimeAsync(599_000);
    expect(answers()).toEqual([['a', expect.stringMatching(/^error: .*outlasted/)]]);
  });
});

describe('openaiRealtime', () => {
  const types = (sent) => sent().map(({ type, item }) => item?.call_id ?? type);
  const created = (id) => ({ type: 'response.created', response: { id } });

  test('sends one response.create, once the response is done and every call is answered', async () => {
    const { say, ended, sent, release } = connect('openaiRealtime');
    say(created('r'), realtimeItem('r', 'a', 'echo'));
    await ended('a');
    say(
      realtimeItem('r', 'b', 'slow'),
      realtimeItem('r', 'cut', 'echo', {}, 'incomplete'),
      realtimeDone('r'),
      realtimeDone('r'),
    );
    await flush();
    expect(types(sent)).toEqual(['a']);
    release.open();
    await ended('b');
    say(realtimeDone('r'), created('next'), realtimeDone('next'));
    await flush();
    expect(types(sent)).toEqual(['a', 'b', 'response.create']);
  });

  test('waits for another response that is under way', async () => {
    const { say, ended, sent } = connect('openaiRealtime');
    say(realtimeItem('r', 'a', 'echo'), realtimeDone('r'), created('other'));
    await ended('a');
    expect(types(sent)).toEqual(['a']);
    say(realtimeDone('other'));
    await flush();
    expect(types(sent)).toEqual(['a', 'response.create']);
  });

  test('an out-of-band response that ends does not free the way, and a refused request is made again', async () => {
    const { say, ended, sent } = connect('openaiRealtime');
    say(realtimeItem('r', 'a', 'echo'), realtimeDone('r'), created('main'), created('aside'), realtimeDone('aside'));
    await ended('a');
    expect(types(sent)).toEqual(['a']);
    const refusal = { type: 'error', error: { code: 'conversation_already_has_active_response' } };
    say(realtimeDone('main'), created('racer'), refusal, realtimeDone('racer'));
    await flush();
    expect(types(sent)).toEqual(['a', 'response.create', 'response.create']);
  });

  const { call } = engines.openaiRealtime;
  const buffer = (what) => ({ type: `input_audio_buffer.${what}` });
  const confirmed = (id, type = 'conversation.item.added') => ({
    type,
    item: { type: 'function_call_output', call_id: id },
  });
  const STOPPED = 'The call was cancelled. It may have had effects: check before you repeat it.';
  const NOT_RUN = 'The call was cancelled. It did not run.';

  /** `after` says its messages, lets every wait run out, and gives all that has been sent. */
  function realtime(options) {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const channel = connect('openaiRealtime', {}, openaiRealtime(options));
    const after = async (...messages) => {
      channel.say(...messages);
      await flush();
      await vi.advanceTimersByTimeAsync(2_000);
      return types(channel.sent);
    };
    return { ...channel, after };
  }

  /** Call `a` has outlived the start of the user's speech, and ends on `finish()`. */
  async function outliving() {
    const channel = realtime({ cancelOnSpeech: false });
    channel.say(created('r'), realtimeItem('r', 'a', 'slow'), realtimeDone('r'), buffer('speech_started'));
    await channel.seen({ type: 'started' });
    const finish = async () => {
      await flush();
      channel.release.open('Done');
      await channel.ended('a');
    };
    return { ...channel, finish };
  }

  test('speech answers a running call as cancelled, and the user’s turn is the one reaction', async () => {
    const { say, seen, ended, answers, after } = realtime();
    say(created('r'), realtimeItem('r', 'a', 'hang'), realtimeDone('r'));
    await seen({ type: 'started' });
    say(buffer('speech_started'));
    await ended('a');
    expect([answers(), await after(confirmed('a'))]).toEqual([[['a', STOPPED]], ['a']]);
    const userTurn = [buffer('speech_stopped'), buffer('committed'), created('user'), realtimeDone('user')];
    expect(await after(userTurn)).toEqual(['a']);
  });

  test('a call that finishes just before speech cancels it gets its real result', async () => {
    const { say, pool, ended, answers } = realtime();
    pool.subscribe(({ type }) => type === 'finished' && say(buffer('speech_started')));
    say(call('a', 'order'));
    await ended('a');
    expect(answers()).toEqual([['a', 'Ordered']]);
  });

  test.each(['completed', 'cancelled'])(
    'a call whose item completes after speech began is answered and never runs (response %s)',
    async (status) => {
      const { say, pool, ended, answers, order, after } = realtime();
      await pool.tools();
      const done = realtimeDone('r', status);
      done.response.output = [realtimeItem('r', 'a', 'order').item, realtimeItem('r', 'b', 'order').item];
      say(created('r'), buffer('speech_started'), realtimeItem('r', 'a', 'order'), done);
      await ended('b');
      expect(Object.fromEntries(answers())).toEqual({ a: NOT_RUN, b: NOT_RUN });
      expect(await after()).toEqual(['a', 'b']);
      expect(await after(buffer('speech_stopped'))).toEqual(['a', 'b', 'response.create']);
      expect(order).not.toHaveBeenCalled();
    },
  );

  test.each(['cancelled', 'failed'])('a %s response has its calls answered, and asks for nothing', async (status) => {
    const { say, seen, ended, answers, after } = realtime();
    say(created('r'), realtimeItem('r', 'a', 'order'), realtimeItem('r', 'b', 'hang'));
    await Promise.all([ended('a'), seen({ type: 'started', callId: 'b' })]);
    say(realtimeDone('r', status), realtimeItem('r', 'late', 'order'));
    await Promise.all([ended('b'), ended('late')]);
    expect(Object.fromEntries(answers())).toEqual({ a: 'Ordered', b: STOPPED, late: NOT_RUN });
    expect((await after()).sort()).toEqual(['a', 'b', 'late']);
  });

  test.each(['speech_stopped', 'committed', 'cleared'])(
    'a call outlives speech with cancelOnSpeech: false, and we ask once if no response follows %s',
    async (end) => {
      const { finish, answers, after } = await outliving();
      await finish();
      expect([answers(), await after()]).toEqual([[['a', 'Done']], ['a']]);
      expect(await after(buffer(end))).toEqual(['a', 'response.create']);
      expect(await after(confirmed('a'), created('next'), realtimeDone('next'))).toEqual(['a', 'response.create']);
    },
  );

  test('speech that starts again puts the request off again', async () => {
    const { finish, after } = await outliving();
    await finish();
    expect(await after(buffer('speech_stopped'), buffer('speech_started'))).toEqual(['a']);
    expect(await after(buffer('speech_stopped'))).toEqual(['a', 'response.create']);
  });

  test('an out-of-band response is no reaction', async () => {
    const { finish, after } = await outliving();
    await finish();
    const aside = { type: 'response.created', response: { id: 'aside', conversation_id: null } };
    expect(await after(buffer('speech_stopped'), aside, realtimeDone('aside'))).toEqual(['a', 'response.create']);
  });

  const [stop, begin, added] = [buffer('speech_stopped'), created('user'), confirmed('a')];
  test.each([
    ['in speech, unconfirmed', [], [stop, begin], 0],
    ['in speech, confirmed before the response', [], [stop, added, begin], 0],
    ['in speech, confirmed after it', [], [stop, begin, added], 1],
    [
      'in speech, confirmed after it by the beta API',
      [],
      [stop, begin, confirmed('a', 'conversation.item.created')],
      1,
    ],
    ['after speech, unconfirmed', [stop], [begin], 1],
    ['after speech, confirmed before the response', [stop], [added, begin], 0],
    ['after speech, confirmed after it', [stop], [begin, added], 1],
    ['during the response', [stop, begin], [added], 1],
  ])('asks only for an answer that the user’s response missed: sent %s', async (_when, earlier, later, requests) => {
    const { say, finish, after } = await outliving();
    say(earlier);
    await finish();
    expect(await after(later)).toEqual(['a']);
    const expected = ['a', ...Array(requests).fill('response.create')];
    expect(await after(realtimeDone('user'))).toEqual(expected);
    expect(await after(created('next'), realtimeDone('next'))).toEqual(expected);
  });

  test('a refused request is not made again if the other response read the answer', async () => {
    const { say, ended, after } = realtime();
    say(call('a', 'echo'));
    await ended('a');
    const refusal = { type: 'error', error: { code: 'conversation_already_has_active_response' } };
    expect(await after(added, created('racer'), refusal, realtimeDone('racer'))).toEqual(['a', 'response.create']);
  });
});

describe('geminiLive', () => {
  const { call, interrupt } = engines.geminiLive;

  test('reads binary frames, in order', async () => {
    const { raw, say, ended, texts } = connect('geminiLive');
    raw(new Blob([JSON.stringify(call('a', 'hang')[0])]));
    say(interrupt('a'));
    await ended('a');
    expect(texts).toEqual([]);
  });

  const responses = (sent) => sent().flatMap(({ toolResponse }) => toolResponse.functionResponses);

  test.each(['a', undefined])('answers under the name that was sent, not the tool’s own (id %s)', async (id) => {
    const { say, seen, sent } = connect('geminiLive');
    say(call(id, 'Echo', { text: 'hi' }));
    expect((await seen({ type: 'finished' })).result.name).toBe('echo');
    await flush();
    expect(responses(sent)).toEqual([{ id, name: 'Echo', response: { output: 'hi' } }]);
  });

  test('without ids, the calls of one name are answered in order, and hold up no others', async () => {
    const { say, seen, sent, release } = connect('geminiLive');
    say(call(undefined, 'slow'), call(undefined, 'slow', 'not JSON'), call(undefined, 'order'));
    await Promise.all([seen({ type: 'failed', name: 'slow' }), seen({ type: 'finished', name: 'order' })]);
    await flush();
    expect(responses(sent).map(({ name }) => name)).toEqual(['order']);
    release.open('First');
    await seen({ type: 'finished', name: 'slow' });
    await flush();
    expect(responses(sent).map(({ response }) => response)).toEqual([
      { output: 'Ordered' },
      { output: 'First' },
      { error: expect.stringContaining('JSON') },
    ]);
  });

  test('what is not the SDK’s `live` and its parameters is named', async () => {
    const { pool } = makePool({});
    const live = { connect: never };
    const callbacks = { onmessage() {} };
    await expect(geminiLive.connect(pool, { live }, { callbacks })).rejects.toThrow('live.connect');
    await expect(geminiLive.connect(pool, live)).rejects.toThrow('parameters');
    await expect(geminiLive.connect(pool, live, {})).rejects.toThrow('callbacks.onmessage');
    await expect(geminiLive.connect(pool, live, { callbacks }, { onError: 1 })).rejects.toThrow('onError');
    expect(() => attachChannel(pool, { sendToolResponse() {} }, geminiLive())).toThrow('geminiLive.connect');
  });

  test('leaves out images that do not fit, and says so', async () => {
    const { say, ended, answers } = connect('geminiLive');
    say(call('a', 'picture'));
    await ended('a');
    expect(answers()).toEqual([['a', 'Big\n[Its images were too large to send.]']]);
  });
});
