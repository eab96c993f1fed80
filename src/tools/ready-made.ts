// What the ready-made tools can do beyond the public API.
import { jsonSchema } from '../runtime/json-schema.js';
import { INVOCATION, type Invocation } from '../runtime/invocation.js';
import { DURABLE, type SetupContext } from '../shared/lane.js';
import { isObject } from '../shared/options.js';
import { BRAND, type ToolOutput } from '../shared/output.js';
import { CHECKS_OWN_KEYS, type Schema } from '../shared/schema.js';
import type { ToolContext } from '../shared/tool.js';

export const invocationOf = (context: ToolContext | SetupContext): Invocation => Reflect.get(context, INVOCATION);

/**
 * A `setup` for tools that commit all their state, and so lose none with their worker. It is given what they have
 * committed so far. It runs once for all the tools that have it.
 */
export function durable<State>(
  setup: (context: SetupContext, kept: Map<string, unknown>) => Promise<State>,
): (context: SetupContext) => Promise<State> {
  const keptFor = ({ job: { input } }: Invocation): unknown => input.form === 'value' && input.value;
  const run = (context: SetupContext): Promise<State> =>
    setup(context, (keptFor(invocationOf(context)) as Map<string, unknown> | undefined) ?? new Map());
  return Object.assign(run, { [DURABLE]: true });
}

/** Returned in place of a throw, by a tool that fails and still has images or data to show. */
export function failedOutput<Output extends ToolOutput>(code: 'tool_error' | 'timeout', parts: Output): Output {
  return Object.defineProperty({ ...parts }, BRAND, { value: { code } });
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutNulls);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, member]) => (member === null ? [] : [[name, withoutNulls(member)]])),
  );
}

/**
 * Declares one plain schema, which every provider takes, and checks `accepted` once `tidy` has put the arguments
 * right. A null counts as absent: OpenAI's built-in calls send one for every unused field.
 */
export function tolerantInput<Args>(
  declared: object,
  tidy: (args: Record<string, unknown>) => unknown = (args) => args,
  accepted = declared,
): Schema<Args> {
  const { validate } = jsonSchema<Args>(accepted)['~standard'];
  return {
    '~standard': {
      ...jsonSchema<Args>(declared)['~standard'],
      vendor: CHECKS_OWN_KEYS,
      validate: (args) => validate(isObject(args) ? tidy(withoutNulls(args) as Record<string, unknown>) : args),
    },
  };
}
