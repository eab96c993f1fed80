/** A script's `args` that is a string is the model's own text, which need not be JSON. */
export const textOfArguments = (args) => (typeof args === 'string' ? args : JSON.stringify(args));

export const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

export function isObjectText(text) {
  try {
    return isObject(JSON.parse(text));
  } catch {
    return false;
  }
}
