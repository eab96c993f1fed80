import { describeThrown } from '../shared/errors.js';
import {
  check,
  checkOptions,
  COUNT,
  DURATION,
  FLAG,
  FUNCTION,
  GRACE,
  isObject,
  isText,
  OBJECT,
  STRING,
  type Rule,
} from '../shared/options.js';
import { DESCRIBE_WITH, SERVICE, type ToolSpec } from '../shared/protocol.js';
import type { Tool, Tools } from '../shared/tool.js';
import { declaredSchema } from './declared-schema.js';
import { findSetups, isDurable, isKillable, laneNameOf } from './setups.js';

// The widest pattern that OpenAI, Anthropic and Gemini all accept.
const NAME: Rule = [
  '1 to 64 letters, digits, _ or -, starting with a letter or _',
  (name) => /^[A-Za-z_][\w-]{0,63}$/.test(name as string),
];

const RULES: Record<string, Rule> = {
  description: STRING,
  input: ['a Standard Schema, such as one from zod or jsonSchema()', (value) => '~standard' in Object(value)],
  setup: FUNCTION,
  timeoutMs: DURATION,
  cancelGraceMs: GRACE,
  concurrency: COUNT,
  lane: ['a name, or a lane from defineLane()', (value) => isText(value) || (isObject(value) && isText(value.name))],
  readOnly: FLAG,
  appOnly: FLAG,
  needsApproval: ['true, false or a function', (value) => FLAG[1](value) || FUNCTION[1](value)],
  failFast: FLAG,
};

/** zod became a Standard Schema in 3.24. */
const isEarlyZod = (input: unknown): boolean =>
  isObject(input) && '_def' in input && 'safeParse' in input && !('~standard' in input);

function checkTool(name: string, tool: Tool): void {
  check('a tool name', name, NAME);
  if (isEarlyZod(tool?.input)) {
    throw new TypeError(`The input of ${name} is from a zod before 3.24. Install zod 4.2 or later`);
  }
  checkOptions(tool, RULES, `${name}.`);
  check(`${name}.run`, Reflect.get(tool, 'run'), FUNCTION);
  if (typeof tool.lane !== 'object') return;
  checkOptions(tool.lane, { setup: FUNCTION, standby: FLAG }, `${name}.lane.`);
  if (tool.setup && tool.lane.setup) {
    throw new TypeError(`${name} has a setup, and so has its lane ${tool.lane.name}. Move it into the lane's`);
  }
}

function inputSchemaOf(name: string, { input }: Tool): ToolSpec['inputSchema'] {
  try {
    return declaredSchema(input);
  } catch (thrown) {
    // Such a tool can still be called, so only `pool.tools()` fails.
    return `The input of ${name} cannot be declared to a model: ${describeThrown(thrown).message}`;
  }
}

/** Checks tool definitions, and gives what the page needs to know of them. */
export function toSpecs(tools: Tools): ToolSpec[] {
  check('tools', tools, OBJECT);
  for (const [name, tool] of Object.entries(tools)) checkTool(name, tool);
  const setups = findSetups(tools);
  return Object.entries(tools).map(([name, tool]) => ({
    name,
    description: tool.description ?? '',
    inputSchema: inputSchemaOf(name, tool),
    timeoutMs: tool.timeoutMs,
    cancelGraceMs: tool.cancelGraceMs,
    concurrency: tool.concurrency ?? 1,
    lane: laneNameOf(tool),
    readOnly: tool.readOnly ?? false,
    failFast: tool.failFast,
    appOnly: !!tool.appOnly,
    needsApproval: !!tool.needsApproval,
    setupKey: setups.get(name)?.key,
    standby: setups.get(name)?.standby ?? false,
    describeWith: Reflect.get(tool, DESCRIBE_WITH),
    service: Reflect.get(tool, SERVICE)?.name,
    isDurable: isDurable(tool),
    isKillable: isKillable(tool),
  }));
}
