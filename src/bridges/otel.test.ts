import { INVALID_SPAN_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { expect, test, vi } from 'vitest';
import { traceCalls } from './otel.js';
import { makePool, named, never, tool } from '../testing/pool.js';

function traced(options, scopeOptions) {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer('test');
  const made = makePool({
    echo: tool(({ text }) => `${text}!`),
    fail: tool(() => JSON.parse('private')),
    hang: tool(never),
    relay: tool(({ to: [name, ...to] }, { call }) => call(name, { to })),
  });
  const pool = scopeOptions ? made.pool.scope(scopeOptions) : made.pool;
  return {
    ...made,
    pool,
    root: made.pool,
    tracer,
    stop: traceCalls(pool, tracer, options),
    spans: () => exporter.getFinishedSpans(),
  };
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

const via = (...to) => ({ name: 'relay', arguments: { to } });

/** The tool names from a span up to its root, which must all be in one trace. */
function pathOf(span, spans) {
  const name = span.attributes['gen_ai.tool.name'];
  if (!span.parentSpanContext) return name;
  const parent = spans.find((other) => other.spanContext().spanId === span.parentSpanContext.spanId);
  expect(span.spanContext().traceId).toBe(parent.spanContext().traceId);
  return `${name} < ${pathOf(parent, spans)}`;
}

test.each([
  ['pool', undefined],
  ['scope', { name: 'chat' }],
])('a child’s span is a child of its parent’s, in a %s', async (_kind, scopeOptions) => {
  const { pool, spans } = traced({ results: true }, scopeOptions);
  await pool.run([via('relay', 'echo'), via('fail')]);
  const paths = spans().map((span) => pathOf(span, spans()));
  expect(paths.sort()).toEqual(['echo < relay < relay', 'fail < relay', 'relay', 'relay', 'relay < relay']);
  expect(new Set(spans().map((span) => span.spanContext().traceId)).size).toBe(2);
  expect(spans().map(({ attributes }) => attributes['toolpool.scope'])).toEqual(Array(5).fill(scopeOptions?.name));
  expect(spans().flatMap(({ attributes }) => attributes['gen_ai.tool.call.result'] ?? [])).toEqual(['undefined!']);
});

test('a pool’s tracer nests its scopes’ calls, and a scope’s sees no others', async () => {
  const ofPool = traced();
  await ofPool.pool.scope().run([via('echo')]);
  expect(ofPool.spans().map((span) => pathOf(span, ofPool.spans()))).toEqual(['echo < relay', 'relay']);

  const { root, spans } = traced({}, {});
  await Promise.all([root.run([via('echo')]), root.scope().run([via('echo')])]);
  expect(spans()).toEqual([]);
});

test('nothing is traced under a call whose tracing is suppressed', async () => {
  const { pool, tracer, spans } = traced();
  // What the SDK gives while the active context suppresses tracing.
  vi.spyOn(tracer, 'startSpan').mockReturnValueOnce(trace.wrapSpanContext(INVALID_SPAN_CONTEXT));
  await pool.run([via('relay', 'echo')]);
  await pool.run(named('echo'));
  expect(spans().map((span) => pathOf(span, spans()))).toEqual(['echo']);
});
