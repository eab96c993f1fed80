// Each entry point checks the options that it uses, and no others.
import { seal } from '../shared/clone.js';
import { describeThrown } from '../shared/errors.js';
import {
  checkOptions,
  COUNT,
  DURATION,
  FLAG,
  FUNCTION,
  GRACE,
  isObject,
  isText,
  LIST,
  OBJECT,
  SIGNAL,
} from '../shared/options.js';
import type { Rule } from '../shared/options.js';

const isHookList = ([name, list]: [string, unknown]): boolean =>
  list === undefined || (/^(in|out)put$/.test(name) && Array.isArray(list) && list.every(FUNCTION[1]));

const NAMES: Rule = ['a list of names', (list) => Array.isArray(list) && list.every(isText)];
const TOOLS = { worker: FUNCTION, pageTools: OBJECT };

const FOR_ANY_CALL: Record<string, Rule> = {
  signal: SIGNAL,
  timeoutMs: DURATION,
  cancelGraceMs: GRACE,
  maxOutputChars: COUNT,
};

const FOR_A_MODEL: Record<string, Rule> = {
  ...FOR_ANY_CALL,
  approve: ["a function or 'wait'", (value) => value === 'wait' || FUNCTION[1](value)],
  guardrails: [
    '{ input, output }, each a list of functions',
    (value) => isObject(value) && Object.entries(value).every(isHookList),
  ],
  failFast: FLAG,
  formatError: FUNCTION,
  sequential: FLAG,
  repair: FLAG,
};

const RULES = {
  pool: { ...FOR_A_MODEL, ...TOOLS, maxWorkers: COUNT, startTimeoutMs: DURATION },
  scope: { ...FOR_A_MODEL, name: ['a name', isText] as Rule, tools: NAMES, sharedLanes: NAMES },
  add: TOOLS,
  run: { ...FOR_A_MODEL, previous: LIST, preapproved: FLAG },
  call: { ...FOR_ANY_CALL, transfer: LIST },
};

export function checkOptionsOf(entry: keyof typeof RULES, options: object): void {
  checkOptions(options, RULES[entry]);
  if (!('app' in options) || options.app === undefined) return;
  try {
    seal({ value: options.app, transfer: [] });
  } catch (cause) {
    const { message } = describeThrown(cause, 200);
    throw new TypeError(`Expected app to be something that structuredClone() takes. ${message}`, { cause });
  }
}

export const CALLS: Rule = [
  'an iterable or async iterable of calls',
  (value) => Object(value) === value && (Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value)),
];
