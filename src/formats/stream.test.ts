import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import * as anthropicApi from '../../e2e/providers/anthropic.mjs';
import * as geminiApi from '../../e2e/providers/gemini.mjs';
import * as chatApi from '../../e2e/providers/openai-chat.mjs';
import * as responsesApi from '../../e2e/providers/openai-responses.mjs';
import { anthropic } from '../entries/anthropic.js';
import { gemini } from '../entries/gemini.js';
import { openaiChat, openaiResponses } from '../entries/openai.js';
import { codes, drain, gate, makePool, never, rejection, tool } from '../testing/pool.js';

const user = { role: 'user', content: 'Go on' };
const FORMATS = {
  openaiChat: [openaiChat, chatApi, (turns) => ({ messages: [user, ...turns, user] })],
  openaiResponses: [openaiResponses, responsesApi, (turns) => ({ input: [user, ...turns, user] })],
  anthropic: [anthropic, anthropicApi, (turns) => ({ messages: [user, ...turns, user] })],
  gemini: [gemini, geminiApi, (turns) => ({ contents: [...turns, { role: 'user', parts: [{ text: 'Go on' }] }] })],
};

const text = fc.string({ unit: fc.constantFrom('a', ' ', '"', '}', '{', '\\', '\n', '😀') });
const key = fc.constantFrom('a', 'b', 'two words', 'a.b');
const leaf = fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null));
const value = fc.oneof(
  leaf,
  fc.array(leaf, { minLength: 1 }),
  fc.dictionary(key, leaf, { minKeys: 1, noNullPrototype: true }),
);
const plans = fc.record({
  text: text.map((rest) => `Text${rest}`),
  calls: fc.array(
    fc.record({
      id: fc.constantFrom('a', 'b', 'c', ''),
      name: fc.constantFrom('read', 'write'),
      args: fc.dictionary(key, value, { noNullPrototype: true }),
    }),
    { maxLength: 4 },
  ),
});

/** Cuts each text at lengths drawn in turn from `sizes`, surrogate pairs included. */
const splitter = (sizes) => {
  let turn = 0;
  return (whole) => {
    const pieces = [];
    for (let at = 0; at < whole.length || !pieces.length;)
      pieces.push(whole.slice(at, (at += sizes[turn++ % sizes.length])));
    return pieces;
  };
};
const splitters = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }).map(splitter);
const chunksOf = (events) => [...events].filter((event) => typeof event === 'object');
const tools = { read: tool(() => 'read', { readOnly: true }), write: tool(() => 'written') };
const twoCalls = { text: 'Hi', calls: ['read', 'write'].map((name) => ({ id: name, name, args: { n: 1 } })) };

describe.each(Object.entries(FORMATS))('%s', (name, [format, api, requestWith]) => {
  /** Stalls inside the second call until `resume` opens. */
  async function* stalled(resume, plan = twoCalls) {
    for (const event of api.events(plan)) {
      if (event === 1) await resume;
      if (typeof event === 'object') yield event;
    }
  }

  test('a reply cut into chunks at random gives the same calls and messages', async () => {
    const property = fc.asyncProperty(plans, splitters, async (plan, split) => {
      const whole = api.whole(plan);
      const { calls, reply } = format.stream(chunksOf(api.events(plan, split)));
      expect(await drain(calls)).toEqual(format.calls(whole));
      const results = format
        .calls(whole)
        .map((call, at) => ({ ...call, providerCallId: call.id, callId: `id${at}`, status: 'ok', content: 'ok' }));
      expect(JSON.parse(JSON.stringify(format.messages(await reply, results)))).toEqual(
        JSON.parse(
          JSON.stringify(format.messages(whole, results), (field, kept) => (field === 'refusal' ? undefined : kept)),
        ),
      );
    });
    await fc.assert(property, { seed: 4, numRuns: 200 });
  });

  test('a stream that breaks anywhere runs no writing call, and leaves a valid conversation', async () => {
    const write = vi.fn();
    const { pool } = makePool({ ...tools, write: tool(write) });
    const property = fc.asyncProperty(plans, splitters, fc.nat(), async (plan, split, at) => {
      const chunks = chunksOf(api.events(plan, split));
      const lastNeeded = chunks.length - (name === 'anthropic' ? 1 : 0);
      const { calls, reply } = format.stream(chunks.slice(0, at % lastNeeded));
      const error = await rejection(pool.run(calls));
      expect(error).toMatchObject({
        name: 'BatchError',
        cause: { message: expect.stringContaining('stream ended before') },
      });
      const turns = format.messages(await reply, error.results);
      expect(api.read(requestWith(turns)).refusal).toBeUndefined();
    });
    await fc.assert(property, { seed: 5, numRuns: 200 });
    expect(write).not.toHaveBeenCalled();
  });

  test('a readOnly call finishes before its stream ends, and a writing call does not start', async () => {
    const { pool, events, seen } = makePool(tools);
    const end = gate();
    const plan = {
      text: 'Hi',
      calls: ['read', 'write', 'read', 'read'].map((called, at) => ({ id: `id${at}`, name: called, args: { at } })),
    };
    async function* chunks() {
      for (const event of api.events(plan)) {
        if (event === 3) await end.opened;
        if (typeof event === 'object') yield event;
      }
    }
    const batch = pool.run(format.stream(chunks()).calls);
    await Promise.all([seen({ type: 'finished', index: 0 }), seen({ type: 'queued', index: 2 })]);
    await pool.call('read');
    expect(events.filter((event) => event.type === 'started' && event.batch === 1)).toHaveLength(1);
    end.open();
    expect(codes(await batch)).toEqual(['ok', 'ok', 'ok', 'ok']);
  });

  test('an abort cancels what started, and reply resolves even if the stream hangs', async () => {
    const { pool, seen } = makePool({ ...tools, read: tool(never, { readOnly: true }) });
    const controller = new AbortController();
    const { calls, reply } = format.stream(stalled(never()));
    const batch = rejection(pool.run(calls, { signal: controller.signal }));
    await seen({ type: 'started' });
    controller.abort();
    const { name: errorName, results } = await batch;
    expect([errorName, codes(results)]).toEqual(['AbortError', ['cancelled']]);
    expect(api.read(requestWith(format.messages(await reply, results))).refusal).toBeUndefined();
  });

  test('reply works if calls is ignored', async () => {
    expect(format.calls(await format.stream(stalled()).reply)).toEqual(format.calls(api.whole(twoCalls)));
  });

  test.each([
    { error: { message: 'Overloaded' } },
    { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
    { object: 'error', message: 'Overloaded' },
    [{ error: { code: 503, message: 'Overloaded' } }],
    { error: 'Overloaded' },
  ])('an error body says so (%#)', async (body) => {
    const message = 'The provider sent an error, not a reply: Overloaded';
    expect(() => format.calls(body)).toThrow(message);
    await expect(drain(format.stream([body]).calls)).rejects.toThrow(message);
  });

  test.each(Object.keys(FORMATS).filter((other) => other !== name))('a reply for %s says so', async (other) => {
    const otherApi = FORMATS[other][1];
    expect(() => format.calls(otherApi.whole(twoCalls))).toThrow(`use ${other}`);
    await expect(drain(format.stream(chunksOf(otherApi.events(twoCalls))).calls)).rejects.toThrow(`use ${other}`);
  });

  test('pending results, and those of another reply, are refused', () => {
    const reply = api.whole(twoCalls);
    const result = { callId: 'read', providerCallId: 'read', name: 'read', status: 'pending', content: '' };
    expect(() => format.messages(reply, [result])).toThrow('pending approval');
    expect(() => format.messages(reply, [{ ...result, status: 'ok', name: 'other' }])).toThrow('answers no call');
  });
});
