import { SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { expect, test } from 'vitest';
import { traceCalls } from './otel.js';
import { makePool, named, never, tool } from '../testing/pool.js';

function traced(options) {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer('test');
  const made = makePool({
    echo: tool(({ text }) => `${text}!`),
    fail: tool(() => JSON.parse('private')),
    hang: tool(never),
  });
  return { ...made, stop: traceCalls(made.pool, tracer, options), spans: () => exporter.getFinishedSpans() };
}

test('one span per call, with no arguments or results', async () => {
  const { pool, spans } = traced();
  await pool.run([{ id: 'a', name: 'echo', arguments: { text: 'private' } }, ...named('fail')], { sequential: true });
  const [echo, fail] = spans();
  expect([echo.name, echo.kind, echo.status.code]).toEqual([
    'execute_tool echo',
    SpanKind.INTERNAL,
    SpanStatusCode.UNSET,
  ]);
  expect(echo.attributes).toEqual({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'echo',
    'gen_ai.tool.type': 'function',
    'gen_ai.tool.call.id': 'a',
    'toolpool.call.id': 'a',
    'toolpool.call.status': 'ok',
  });
  expect([fail.status, fail.attributes['error.type']]).toEqual([{ code: SpanStatusCode.ERROR }, 'tool_error']);
  expect(JSON.stringify(fail.attributes)).not.toContain('private');
});

test('calls with no provider id have their own callIds and no provider id, in results, events and spans', async () => {
  const { pool, events, spans } = traced();
  const results = await pool.run([{ name: 'echo' }, { name: 'echo', id: '' }], { sequential: true });
  const ids = results.map((result) => result.callId);
  expect(ids[0]).not.toBe(ids[1]);
  expect(events.filter(({ type }) => type === 'finished').map((event) => event.callId)).toEqual(ids);
  expect(spans().map((span) => span.attributes['toolpool.call.id'])).toEqual(ids);
  for (const holder of [...results, ...events]) expect(holder).not.toHaveProperty('providerCallId');
  for (const span of spans()) expect(Object.keys(span.attributes)).not.toContain('gen_ai.tool.call.id');
});

test('arguments and results are recorded when asked for, but never a rejected output', async () => {
  const { pool, spans } = traced({ arguments: true, results: true });
  const output = [(_call, { content }) => (content === 'secret!' ? { reject: 'No' } : undefined)];
  const calls = ['open', 'secret'].map((text) => ({ name: 'echo', arguments: { text } }));
  await pool.run(calls, { guardrails: { output }, sequential: true });
  const [open, secret] = spans().map((span) => span.attributes);
  expect(open).toMatchObject({ 'gen_ai.tool.call.arguments': '{"text":"open"}', 'gen_ai.tool.call.result': 'open!' });
  expect(secret['error.type']).toBe('output_guardrail');
  expect(JSON.stringify(spans().map(({ attributes, events, status }) => [attributes, events, status]))).not.toContain(
    'secret!',
  );
});

test('stopping ends the open spans and makes no more', async () => {
  const { pool, stop, spans } = traced();
  pool.run(named('hang')).catch(() => {});
  stop();
  await pool.run(named('echo'));
  expect(spans().map((span) => span.name)).toEqual(['execute_tool hang']);
});
