// Tool names as models really write them.

/** What a model's own chat template puts before a name: `functions.add`, `default_api:add`, `to=tools.add`. */
const PREFIX = /^(?:to=)?(?:(?:functions?|tools?|default_api)[.:/])*/i;
/** And after it: `add<|channel|>commentary`, `add:0`, `add()`. */
const SUFFIX = /<[|｜][^]*|:\d+$|\(\)$/;
/** Longer than any name with its wrapping. */
const MAX_LENGTH = 300;

/** `readFile`, `read-file` and `Read_File` are one name. */
const fold = (name: string): string => name.toLowerCase().replace(/[\s_.:/-]/g, '');

/** Whether `given` may be a model's way of writing `name`. */
export function couldMean(given: string, name: string): boolean {
  if (given === name) return true;
  if (given.length > MAX_LENGTH) return false;
  const bare = given.replace(/^[\s"'`]+|[\s"'`]+$/g, '').replace(SUFFIX, '');
  return fold(bare) !== '' && [bare, bare.replace(PREFIX, '')].some((reading) => fold(reading) === fold(name));
}

/** Whether a result under `name` may be the answer to this call. */
export const couldAnswer = (name: string, call: { name: string; namespace?: string | null }): boolean =>
  couldMean(call.name, name) || (!!call.namespace && couldMean(`${call.namespace}.${call.name}`, name));
