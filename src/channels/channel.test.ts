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

const PROTOCOLS = { anam: () => anam({ sessionId: 'session' }), openaiRealtime, geminiLive };

function connect(name, options, protocol = PROTOCOLS[name]()) {
  const release = gate();
  const made = makePool({
    echo: tool(({ text }) => text),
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
    await new Promise(setImmediate);
  };
  return { ...made, transport, channel, onError, release, texts, raw, say, sent, answers, ended };
}

describe.each(Object.keys(PROTOCOLS))('%s', (name) => {
  const { call, interrupt } = engines[name];

  test('an id runs once and is answered once, also when the tool is unknown, silent or unapproved', async () => {
    const { say, answers, ended, events } = connect(name);
    for (const [id, called] of Object.entries({ a: 'echo', b: 'nope', c: 'asks' })) {
      say(call(id, called), call(id, called));
      await ended(id);
      say(call(id, called));
    }
    await new Promise(setImmediate);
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
    await new Promise(setImmediate);
    expect(types(sent)).toEqual(['a']);
    release.open();
    await ended('b');
    say(realtimeDone('r'), created('next'), realtimeDone('next'));
    await new Promise(setImmediate);
    expect(types(sent)).toEqual(['a', 'b', 'response.create']);
  });

  test('waits for another response that is under way', async () => {
    const { say, ended, sent } = connect('openaiRealtime');
    say(realtimeItem('r', 'a', 'echo'), realtimeDone('r'), created('other'));
    await ended('a');
    expect(types(sent)).toEqual(['a']);
    say(realtimeDone('other'));
    await new Promise(setImmediate);
    expect(types(sent)).toEqual(['a', 'response.create']);
  });

  test('an out-of-band response that ends does not free the way, and a refused request is made again', async () => {
    const { say, ended, sent } = connect('openaiRealtime');
    say(realtimeItem('r', 'a', 'echo'), realtimeDone('r'), created('main'), created('aside'), realtimeDone('aside'));
    await ended('a');
    expect(types(sent)).toEqual(['a']);
    const refusal = { type: 'error', error: { code: 'conversation_already_has_active_response' } };
    say(realtimeDone('main'), created('racer'), refusal, realtimeDone('racer'));
    await new Promise(setImmediate);
    expect(types(sent)).toEqual(['a', 'response.create', 'response.create']);
  });

  test('a cancelled response cancels its calls, and asks for nothing', async () => {
    const { say, ended, sent, events } = connect('openaiRealtime');
    say(realtimeItem('r', 'a', 'echo'), realtimeItem('r', 'b', 'hang'));
    await ended('a');
    say(realtimeDone('r', 'cancelled'), realtimeItem('r', 'late', 'echo'));
    await ended('b');
    expect([types(sent), events.some(({ callId }) => callId === 'late')]).toEqual([['a'], false]);
  });

  test('cancelOnSpeech: false lets a call outlive speech', async () => {
    const { say, ended, sent } = connect('openaiRealtime', {}, openaiRealtime({ cancelOnSpeech: false }));
    say(engines.openaiRealtime.call('a', 'echo'), engines.openaiRealtime.interrupt());
    await ended('a');
    expect(types(sent)).toEqual(['a', 'response.create']);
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

  test('leaves out images that do not fit, and says so', async () => {
    const { say, ended, answers } = connect('geminiLive');
    say(call('a', 'picture'));
    await ended('a');
    expect(answers()).toEqual([['a', 'Big\n[Its images were too large to send.]']]);
  });
});
