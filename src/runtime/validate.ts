import { unpack, type Checked, type Input, type Repaired } from '../shared/protocol.js';
import { listIssues } from '../shared/schema.js';
import { toJson } from '../shared/text.js';
import type { Tool } from '../shared/tool.js';
import { Repairer } from './repair/repair.js';
import { Unreadable } from './repair/repairs.js';

/** Makes the arguments that one tool's `run` gets. */
export class Validator {
  readonly #tool: Tool;
  readonly #repairer: Repairer;

  constructor(name: string, tool: Tool) {
    this.#tool = tool;
    this.#repairer = new Repairer(name, tool.input);
  }

  /** Throws `Unreadable` for what the caller got wrong. */
  async validate(input: Input, onRepair: (repaired: Repaired) => void): Promise<unknown> {
    switch (input.form) {
      case 'text':
        return input.repair ? this.#repairer.validate(input, onRepair) : this.#strictly(JSON.parse(input.text));
      case 'value':
        return this.#strictly(input.value);
      case 'judged':
        return unpack(input.args);
      case 'recheck': {
        const args = await this.validate(input.given, () => {});
        if (toJson(args) === input.judged) return args;
        throw new Error('Its schema gave other arguments than those that were approved');
      }
    }
  }

  async #strictly(value: unknown): Promise<unknown> {
    if (!this.#tool.input) return value;
    const validation = await this.#tool.input['~standard'].validate(value);
    if (validation.issues) throw new Unreadable(listIssues(validation.issues));
    return validation.value;
  }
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
