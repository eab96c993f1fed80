// What the ready-made tools can do beyond the public API.
import { jsonSchema } from '../runtime/json-schema.js';
import { INVOCATION, type Invocation } from '../runtime/invocation.js';
import { DURABLE, KILLABLE, type SetupContext } from '../shared/lane.js';
import { isObject, isText, type Rule } from '../shared/options.js';
import { BRAND, type ToolOutput } from '../shared/output.js';
import { SERVICE, type Service } from '../shared/protocol.js';
import { CHECKS_OWN_KEYS, type Schema } from '../shared/schema.js';
import type { ToolContext } from '../shared/tool.js';
import { Refusal, type Fields } from './spellings.js';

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

/**
 * A `setup` for a page tool on a lane, whose work is all in something that the `setup`'s signal ends, such as a frame.
 * A call that outstays its grace period is then killed as in a worker, and the lane sets up again.
 */
export function killable<State>(
  setup: (context: SetupContext) => Promise<State>,
): (context: SetupContext) => Promise<State> {
  return Object.assign((context: SetupContext) => setup(context), { [KILLABLE]: true });
}

export const textList = (expected: string): Rule => [
  expected,
  (value) => Array.isArray(value) && [...value].every(isText),
];

/** To spread into a tool. Others reach the service through `Invocation.useService`. */
export const offering = (service: Service): object => ({ [SERVICE]: service });

/** Returned in place of a throw, by a tool that fails and still has images or data to show. */
export function failedOutput<Output extends ToolOutput>(code: 'tool_error' | 'timeout', parts: Output): Output {
  return Object.defineProperty({ ...parts }, BRAND, { value: { code } });
}

/** `copies` makes an object that is reached by many paths cost only once. */
function withoutNulls(value: unknown, copies = new Map<object, unknown>()): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  // Until its copy is made an object stands for itself, which ends a cycle.
  copies.set(value, value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== null && member !== undefined)
    .map(([name, member]) => [name, withoutNulls(member, copies)]);
  const copy = Array.isArray(value) ? members.map(([, member]) => member) : Object.fromEntries(members);
  copies.set(value, copy);
  return copy;
}

/**
 * Declares one plain schema, which every provider takes, and checks `accepted` once `tidy` has put the arguments
 * right, or has thrown a `Refusal`. A null counts as absent: OpenAI's built-in calls send one for every unused field.
 */
export function tolerantInput<Args>(
  declared: object,
  tidy: (args: Fields) => Fields,
  accepted = declared,
): Schema<Args> {
  const { validate } = jsonSchema<Args>(accepted)['~standard'];
  return {
    '~standard': {
      ...jsonSchema<Args>(declared)['~standard'],
      vendor: CHECKS_OWN_KEYS,
      validate(args) {
        try {
          return validate(isObject(args) ? tidy(withoutNulls(args) as Fields) : args);
        } catch (thrown) {
          if (thrown instanceof Refusal) return { issues: [{ message: thrown.message }] };
          throw thrown;
        }
      },
    },
  };
}
