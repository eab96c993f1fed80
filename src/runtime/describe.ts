import { describeThrown } from '../shared/errors.js';
import {
  check,
  checkOptions,
  COUNT,
  DURATION,
  FLAG,
  FUNCTION,
  GRACE,
  isText,
  OBJECT,
  type Rule,
} from '../shared/options.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { Tools } from '../shared/tool.js';
import { declaredSchema } from './declared-schema.js';

// The widest pattern that OpenAI, Anthropic and Gemini all accept.
const NAME: Rule = [
  '1 to 64 letters, digits, _ or -, starting with a letter or _',
  (name) => /^[A-Za-z_][\w-]{0,63}$/.test(name as string),
];

const RULES: Record<string, Rule> = {
  description: ['a string', (value) => typeof value === 'string'],
  input: ['a Standard Schema, such as one from zod or jsonSchema()', (value) => '~standard' in Object(value)],
  setup: FUNCTION,
  timeoutMs: DURATION,
  cancelGraceMs: GRACE,
  concurrency: COUNT,
  lane: ['a name', isText],
  readOnly: FLAG,
  appOnly: FLAG,
  needsApproval: ['true, false or a function', (value) => FLAG[1](value) || FUNCTION[1](value)],
  failFast: FLAG,
};

/** Checks tool definitions, and gives what the page needs to know of them. */
export function describeTools(tools: Tools): ToolSpec[] {
  check('tools', tools, OBJECT);
  return Object.entries(tools).map(([name, tool]) => {
    check('a tool name', name, NAME);
    checkOptions(tool, RULES, `${name}.`);
    check(`${name}.run`, Reflect.get(tool, 'run'), FUNCTION);
    const { description = '', timeoutMs, cancelGraceMs, concurrency = 1, lane, readOnly = false, failFast } = tool;
    let inputSchema: ToolSpec['inputSchema'];
    try {
      inputSchema = declaredSchema(tool.input);
    } catch (thrown) {
      // Such a tool can still be called, so only `pool.tools()` fails.
      inputSchema = `The input of ${name} cannot be declared to a model: ${describeThrown(thrown).message}`;
    }
    const flags = {
      readOnly,
      failFast,
      appOnly: !!tool.appOnly,
      needsApproval: !!tool.needsApproval,
      hasSetup: !!tool.setup,
    };
    return { name, description, inputSchema, timeoutMs, cancelGraceMs, concurrency, lane, ...flags };
  });
}
