import type { AnyPool } from '../shared/tool-pool.js';
import { checkOptions, FLAG } from '../shared/options.js';
import { cut, toJson } from '../shared/text.js';

interface Span {
  setAttribute(name: string, value: string): unknown;
  isRecording?(): boolean;
  updateName?(name: string): unknown;
  setStatus(status: { code: number }): unknown;
  addEvent(name: string, time: number): unknown;
  end(time?: number): void;
}

interface Context {
  getValue(key: symbol): unknown;
  setValue(key: symbol, value: unknown): Context;
  deleteValue(key: symbol): Context;
}

/** The part of an OpenTelemetry `Tracer` that is used. */
interface Tracer {
  startSpan(name: string, options: { startTime: number; attributes: Record<string, string> }, context?: Context): Span;
}

export interface TraceOptions {
  /** Records `gen_ai.tool.call.arguments`. Default false. */
  arguments?: boolean;
  /** Records `gen_ai.tool.call.result`, for calls that succeed. Default false. */
  results?: boolean;
}

const STATUS_ERROR = 2;
const MAX_ARGUMENT_CHARS = 50_000;

/** Where `@opentelemetry/api` keeps a context's span. It is a registered symbol so that all its copies agree. */
const SPAN_KEY = Symbol.for('OpenTelemetry Context Key SPAN');

/** An immutable context, made here so that `@opentelemetry/api` need not be installed. */
function contextOf(values: Record<symbol, unknown>): Context {
  return {
    getValue: (key) => values[key],
    setValue: (key, value) => contextOf({ ...values, [key]: value }),
    deleteValue: (key) => contextOf({ ...values, [key]: undefined }),
  };
}

/** Makes one `execute_tool` span per call, by the GenAI conventions. Returns the function that stops it. */
export function traceCalls(pool: AnyPool, tracer: Tracer, options: TraceOptions = {}): () => void {
  checkOptions(options, { arguments: FLAG, results: FLAG });
  const spans = new Map<number, Span>();

  const unsubscribe = pool.subscribe((event) => {
    if (event.type === 'queued') {
      const parent = event.parent === undefined ? undefined : spans.get(event.parent);
      // Under a parent whose tracing is suppressed, a child would start a trace of its own. It shares the inert span.
      if (parent?.isRecording?.() === false) {
        spans.set(event.key, parent);
        return;
      }
      // The model chooses the name, and may choose a very long one.
      const name = cut(event.name, 100);
      const attributes: Record<string, string> = {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': name,
        'gen_ai.tool.type': 'function',
        'toolpool.call.id': event.callId,
      };
      if (event.providerCallId) attributes['gen_ai.tool.call.id'] = event.providerCallId;
      if (event.scope !== undefined) attributes['toolpool.scope'] = event.scope;
      if (options.arguments) {
        attributes['gen_ai.tool.call.arguments'] = cut(toJson(event.arguments) ?? '', MAX_ARGUMENT_CHARS);
      }
      const context = parent && contextOf({ [SPAN_KEY]: parent });
      spans.set(event.key, tracer.startSpan(`execute_tool ${name}`, { startTime: event.time, attributes }, context));
    } else if (event.type === 'started') {
      spans.get(event.key)?.addEvent('started', event.time);
    } else if ('result' in event) {
      const span = spans.get(event.key);
      if (!span) return;
      spans.delete(event.key);
      const { name, status, content, error, repairs } = event.result;
      if (repairs) {
        span.updateName?.(`execute_tool ${name}`);
        span.setAttribute('gen_ai.tool.name', name);
      }
      span.setAttribute('toolpool.call.status', status);
      // A nested call gives its parent a value, and its content may be only a placeholder.
      if (options.results && status === 'ok' && !event.parent) span.setAttribute('gen_ai.tool.call.result', content);
      if (error) {
        // Only the code: an error's text can quote arguments or results.
        span.setAttribute('error.type', error.code);
        span.setStatus({ code: STATUS_ERROR });
      }
      span.end(event.time);
    }
  });

  return () => {
    unsubscribe();
    for (const span of spans.values()) span.end();
    spans.clear();
  };
}
