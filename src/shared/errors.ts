import { isText } from './options.js';
import { cut, toJson } from './text.js';

/** Not `instanceof`, since a worker may hold two copies of this module: see `serveTools`. */
const FATAL = Symbol.for('toolpool.fatal');

/** Thrown by a tool or a hook to end the whole batch. */
export class FatalError extends Error {
  override name = 'FatalError';

  static {
    Object.assign(this.prototype, { [FATAL]: true });
  }
}

export type ErrorCode =
  | 'unknown_tool'
  | 'invalid_arguments'
  | 'incomplete_call'
  | 'limit_exceeded'
  | 'tool_error'
  | 'worker_crashed'
  | 'worker_lost'
  | 'worker_start_failed'
  | 'timeout'
  | 'cancelled'
  | 'not_approved'
  | 'input_guardrail'
  | 'output_guardrail';

export type Severity = 'fatal' | 'error' | 'aborted';

/** A thrown value as plain JSON. */
export interface Thrown {
  message: string;
  name?: string;
  stack?: string;
  cause?: Thrown;
}

export interface ToolError extends Thrown {
  code: ErrorCode;
}

/** Describes anything that can be thrown, and never throws itself. */
export function describeThrown(thrown: unknown, limit = 50_000, causesLeft = 4): Thrown {
  try {
    const { name, message, stack, cause } = Object(thrown);
    const isError = typeof message === 'string' && (isText(name) || isText(message));
    const text = isError ? message : typeof thrown === 'object' ? toJson(thrown) : String(thrown);
    const described: Thrown = { message: cut([text, name].find(isText) ?? 'Error', limit) };
    if (isError && isText(name)) described.name = cut(name, 200);
    if (isText(stack)) described.stack = cut(stack, limit);
    if (cause !== undefined && causesLeft) described.cause = describeThrown(cause, limit, causesLeft - 1);
    return described;
  } catch {
    return { message: 'A value was thrown that cannot be read' };
  }
}

export function severityOf(thrown: unknown): Severity {
  try {
    if (FATAL in Object(thrown)) return 'fatal';
    return Object(thrown).name === 'AbortError' ? 'aborted' : 'error';
  } catch {
    return 'error';
  }
}

/** The `Error` to throw on the page for one that was described in a worker. */
export function toError({ message, cause, ...rest }: Thrown, severity?: Severity): Error {
  const error = new (severity === 'fatal' ? FatalError : Error)(message, cause && { cause: toError(cause) });
  return Object.assign(error, rest);
}

const ERROR_NAMES: Partial<Record<ErrorCode, string>> = { timeout: 'TimeoutError', cancelled: 'AbortError' };

/** What `pool.call` and `context.call` throw. */
export const toCallError = (error: ToolError, severity?: Severity): Error =>
  toError({ name: ERROR_NAMES[error.code] ?? 'Error', ...error }, severity);
