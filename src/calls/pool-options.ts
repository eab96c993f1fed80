import { COUNT, DURATION, FLAG, FUNCTION, GRACE, isObject, OBJECT, type Rule } from '../shared/options.js';

function isCloneable(value: unknown): boolean {
  try {
    structuredClone(value);
    return true;
  } catch {
    return false;
  }
}

const isHookList = ([name, list]: [string, unknown]): boolean =>
  list === undefined || (/^(in|out)put$/.test(name) && Array.isArray(list) && list.every(FUNCTION[1]));
const LIST: Rule = ['an array', Array.isArray];

/** For the options of `createToolPool`, `run` and `call`. */
export const OPTION_RULES: Record<string, Rule> = {
  worker: FUNCTION,
  maxWorkers: COUNT,
  timeoutMs: DURATION,
  cancelGraceMs: GRACE,
  startTimeoutMs: DURATION,
  maxOutputChars: COUNT,
  pageTools: OBJECT,
  app: ['something that structuredClone() takes', isCloneable],
  approve: FUNCTION,
  guardrails: [
    '{ input, output }, each a list of functions',
    (value) => isObject(value) && Object.entries(value).every(isHookList),
  ],
  failFast: FLAG,
  formatError: FUNCTION,
  signal: ['an AbortSignal', (value) => 'aborted' in Object(value)],
  sequential: FLAG,
  previous: LIST,
  transfer: LIST,
};

export const CALLS: Rule = [
  'an iterable or async iterable of calls',
  (value) => Object(value) === value && (Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value)),
];
