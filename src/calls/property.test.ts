import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BatchError, FatalError } from '../entries/index.js';
import { aborted, makePool, never, tool } from '../testing/pool.js';

const turn = () => new Promise(setImmediate);

const FAULTS = ['none', 'none', 'none', 'slow', 'throw', 'hang', 'heed', 'crash', 'fatal', 'teardown'];
const call = fc.record({
  id: fc.constantFrom(undefined, null, '', ' ', 'a', 'b', 'c', 'd'),
  name: fc.constantFrom('plain', 'plain', 'shared', 'laned', 'asked', 'page', 'missing', '__proto__'),
  fault: fc.constantFrom(...FAULTS),
  form: fc.constantFrom('text', 'text', 'object', 'twice', 'broken', 'incomplete'),
  approval: fc.constantFrom('approve', 'approve', 'reject', 'defer', 'throw', 'nonsense'),
  input: fc.constantFrom('allow', 'allow', 'allow', 'allow', 'reject', 'throw'),
  output: fc.constantFrom('allow', 'allow', 'allow', 'allow', 'reject', 'throw'),
});
const batch = fc.record({
  calls: fc.array(call, { maxLength: 8 }),
  sequential: fc.boolean(),
  failFast: fc.constantFrom(false, false, true),
  guarded: fc.boolean(),
  streamed: fc.boolean(),
});
const scenario = fc.record({
  batches: fc.array(batch, { minLength: 1, maxLength: 3 }),
  maxWorkers: fc.integer({ min: 1, max: 3 }),
  cancelGraceMs: fc.constantFrom(0, 2),
  // Time is counted in events, so that a stop can land between any two steps.
  stop: fc.record({ how: fc.constantFrom('no', 'abort', 'cancel', 'dispose'), afterEvents: fc.nat(40) }),
});

function toolsFor(runs, crash) {
  const run = async ({ tag, fault }, { signal }) => {
    runs.push(tag);
    if (fault === 'slow') await turn();
    if (fault === 'throw') throw new Error(`threw ${tag};`);
    if (fault === 'fatal') throw new FatalError(`threw ${tag};`);
    if (fault === 'crash') crash();
    if (fault === 'hang' || fault === 'crash') await never();
    if (fault === 'heed' || fault === 'teardown') await aborted(signal);
    if (fault === 'teardown') throw new Error('clean-up');
    return `output ${tag};`;
  };
  return {
    plain: tool(run, { readOnly: true }),
    shared: tool(run, { concurrency: 3 }),
    laned: tool(run, { lane: 'one' }),
    asked: tool(run, { needsApproval: true, lane: 'one' }),
  };
}

function toToolCall({ id, name, form, ...plan }, tag) {
  const args = { tag, ...plan };
  const text = JSON.stringify(args);
  const forms = { object: args, twice: JSON.stringify(text), broken: text.slice(0, -1) };
  return { id, name, arguments: forms[form] ?? text, incomplete: form === 'incomplete' };
}

async function* slowly(calls) {
  for (const one of calls) yield await turn().then(() => one);
}

const judge = (field) => async (info) => {
  await turn();
  const plan = info.arguments[field];
  if (plan === 'throw') throw new Error('hook');
  if (field === 'approval') return plan === 'nonsense' ? 'yes' : { decision: plan };
  return plan === 'reject' ? { reject: 'no' } : undefined;
};

// Vitest fails the run on any unhandled rejection.
test('random batches, faults, policies and stops keep the guarantees', async () => {
  const endings = new Set();
  const property = fc.asyncProperty(scenario, async ({ batches, stop, ...options }) => {
    const runs = [];
    const pageTools = { page: toolsFor(runs, () => {}).plain };
    const { pool, events } = makePool((worker) => toolsFor(runs, () => worker().crash()), {
      ...options,
      pageTools,
      timeoutMs: 8,
      approve: judge('approval'),
    });
    const controller = new AbortController();
    let count = 0;
    pool.subscribe((event) => {
      if (count++ !== stop.afterEvents) return;
      if (stop.how === 'abort') controller.abort();
      if (stop.how === 'cancel') pool.cancel(event.key);
      if (stop.how === 'dispose') pool.dispose();
    });

    // Guarantee 2: this resolves.
    const outcomes = await Promise.all(
      batches.map(({ calls, guarded, streamed, ...runOptions }, at) => {
        const made = calls.map((one, index) => toToolCall(one, `${at}.${index}`));
        const guardrails = guarded ? { input: [judge('input')], output: [judge('output')] } : undefined;
        return pool.run(streamed ? slowly(made) : made, { ...runOptions, guardrails, signal: controller.signal }).then(
          (results) => ({ results }),
          (error) => (expect(error).toBeInstanceOf(BatchError), { results: error.results, error }),
        );
      }),
    );

    outcomes.forEach(({ results, error }, at) => {
      const { calls, streamed, guarded } = batches[at];
      // Guarantee 1. A stream that was stopped has results for the calls that it had given.
      if (!(streamed && error)) expect(results).toHaveLength(calls.length);
      expect(new Set(results.map((result) => result.callId)).size).toBe(results.length);
      results.forEach((result, index) => {
        const { id, name, form, approval, input, output } = calls[index];
        const tag = `${at}.${index}`;
        endings.add(result.error?.code ?? result.status);
        expect(result.name).toBe(name);
        if (result.status === 'ok') expect(result.content).toContain(`output ${tag};`);
        if (result.content.includes('threw')) expect(result.content).toContain(`threw ${tag};`);
        if (result.status === 'pending') expect(error).toBeUndefined();
        else expect(result.content.trim()).not.toBe('');

        // Guarantee 7.
        expect(result.providerCallId).toBe(id?.trim() ? id : undefined);
        const isFirst = id?.trim() && calls.findIndex((other) => other.id === id) === index;
        expect(result.callId).toMatch(isFirst ? id : /^[A-Za-z0-9]{9}$/);

        const barred = (name === 'asked' && approval !== 'approve') || (guarded && input !== 'allow');
        if (barred || form === 'broken' || form === 'incomplete') expect(runs).not.toContain(tag);
        if (guarded && output !== 'allow') expect(JSON.stringify([results, events])).not.toContain(`output ${tag};`);
        const own = events.filter((event) => event.batch === at + 1 && event.index === index);
        expect(own.filter(({ type }) => ['finished', 'failed', 'deferred'].includes(type))).toHaveLength(1);
      });
    });
    // Guarantee 3.
    expect(new Set(runs).size).toBe(runs.length);
    expect(pool.stats().calls).toEqual({ queued: 0, deciding: 0, running: 0, reviewing: 0 });
    pool.dispose();
  });
  await fc.assert(property, { seed: 20_261_225, numRuns: 400 });
  expect([...endings]).toEqual(
    expect.arrayContaining([
      'ok',
      'pending',
      'timeout',
      'cancelled',
      'worker_crashed',
      'not_approved',
      'output_guardrail',
    ]),
  );
});
