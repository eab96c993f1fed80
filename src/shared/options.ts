export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isText = (value: unknown): value is string => typeof value === 'string' && value.trim() !== '';

export type Rule = [expected: string, test: (value: unknown) => boolean];

export const DURATION: Rule = ['a number above 0', (value) => typeof value === 'number' && value > 0];
export const GRACE: Rule = ['a finite number from 0', (value) => Number.isFinite(value) && (value as number) >= 0];
export const COUNT: Rule = [
  'a whole number above 0',
  (value) => value === Infinity || (Number.isInteger(value) && (value as number) > 0),
];
export const STRING: Rule = ['a string', (value) => typeof value === 'string'];
export const FLAG: Rule = ['true or false', (value) => typeof value === 'boolean'];
export const FUNCTION: Rule = ['a function', (value) => typeof value === 'function'];
export const LIST: Rule = ['an array', Array.isArray];
export const SIGNAL: Rule = ['an AbortSignal', (value) => 'aborted' in Object(value)];
export const OBJECT: Rule = ['an object', isObject];

export function check(name: string, value: unknown, [expected, test]: Rule): void {
  if (test(value)) return;
  const shown = typeof value === 'string' ? `"${value}"` : Object(value) === value ? typeof value : String(value);
  throw new TypeError(`Expected ${name} to be ${expected}, got ${shown}`);
}

/** Checks the options that were given. One that is `undefined` takes its default. */
export function checkOptions(options: object, rules: Record<string, Rule>, prefix = ''): void {
  check(`${prefix}options`, options, OBJECT);
  for (const [name, value] of Object.entries(options)) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (value === undefined) continue;
    if (rule) check(prefix + name, value, rule);
    // Other names are let be, but to ignore `timeout` or `guardrail` would quietly drop a protection.
    else
      for (const meant of [`${name}Ms`, `${name}s`]) {
        if (meant in rules) throw new TypeError(`Unknown option ${prefix}${name}. Did you mean ${meant}?`);
      }
  }
}
