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

/** Whether the value is made of arrays and plain objects, with nothing in them but what passes `isLeaf`. */
function consistsOf(isLeaf: (value: unknown) => boolean, value: unknown): boolean {
  if (isLeaf(value)) return true;
  if (typeof value !== 'object' || value === null) return false;
  const isPlain = [Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value));
  return isPlain && Object.values(value).every((member) => consistsOf(isLeaf, member));
}

const fitsJson = (value: unknown): boolean =>
  value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
const fitsMessage = (value: unknown): boolean =>
  value instanceof Date || (Object(value) !== value && typeof value !== 'symbol');

/** What hooks need in order to judge a call. */
export function toChecked(tool: Tool, args: unknown): Checked {
  // Only a plain `false` waives approval, so a function that returns nonsense cannot.
  const needsApproval =
    typeof tool.needsApproval === 'function' ? tool.needsApproval(args) !== false : !!tool.needsApproval;
  if (consistsOf(fitsJson, args)) {
    return { args: { form: 'json', json: JSON.stringify(args) }, isExact: true, needsApproval };
  }
  if (consistsOf(fitsMessage, args)) return { args: { form: 'clone', value: args }, isExact: true, needsApproval };
  return { args: { form: 'json', json: toJson(args) ?? 'null' }, isExact: false, needsApproval };
}
