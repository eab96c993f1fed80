import { unpack, type Checked, type Input } from '../shared/protocol.js';
import { listIssues } from '../shared/schema.js';
import { toJson } from '../shared/text.js';
import type { Tool } from '../shared/tool.js';

/** The arguments that the tool's `run` gets, or what the caller is told is wrong with them. */
export async function validate(tool: Tool, input: Input): Promise<{ args: unknown } | { problem: string }> {
  if (input.form === 'judged') return { args: unpack(input.args) };
  const given: unknown = input.form === 'value' ? input.value : JSON.parse(input.text);
  if (!tool.input) return { args: given };

  const validation = await tool.input['~standard'].validate(given);
  if (validation.issues) return { problem: listIssues(validation.issues) };
  if (input.form === 'recheck' && toJson(validation.value) !== input.judged) {
    throw new Error('Its schema gave other arguments than those that were approved');
  }
  return { args: validation.value };
}

/** Whether JSON, or else a message, carries the value unchanged. JSON would write a shared object twice. */
function survives(carrier: 'json' | 'message', value: unknown, seen = new Set<object>()): boolean {
  if (Object.is(value, -0)) return carrier === 'message';
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return true;
  if (typeof value === 'function' || typeof value === 'symbol') return false;
  if (typeof value !== 'object' || value instanceof Date || seen.has(value)) return carrier === 'message';
  seen.add(value);
  const isPlain = [Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value));
  return isPlain && Object.values(value).every((member) => survives(carrier, member, seen));
}

/** What hooks need in order to judge a call. */
export function toChecked(tool: Tool, args: unknown): Checked {
  // Only a plain `false` waives approval, so a function that returns nonsense cannot.
  const needsApproval =
    typeof tool.needsApproval === 'function' ? tool.needsApproval(args) !== false : !!tool.needsApproval;
  if (survives('json', args)) {
    return { args: { form: 'json', json: JSON.stringify(args) }, isExact: true, needsApproval };
  }
  if (survives('message', args)) return { args: { form: 'clone', value: args }, isExact: true, needsApproval };
  return { args: { form: 'json', json: toJson(args) ?? 'null' }, isExact: false, needsApproval };
}
