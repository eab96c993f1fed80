// oxlint-disable-next-line no-unused-vars
function writeArguments(list, { maxChars, tooBig }) {
  // Gives `{ json }`, or `{ error }` for arguments that JSON would drop or change without a word.
  const refuse = (why) => ({ error: { code: 'invalid_arguments', message: `The arguments must be JSON: ${why}` } });
  if (list.length > 1) return refuse(`pass one object, not ${list.length} values.`);

  function faultOf(value, given, holder) {
    // A field that is undefined is plainly meant to be absent. In an array it would turn into null.
    if (value === undefined) return Array.isArray(holder) && 'undefined';
    if (value === null) return given instanceof Date && 'an invalid Date';
    if (typeof value === 'number') return !isFinite(value) && String(value);
    if (typeof value !== 'object')
      return typeof value !== 'string' && typeof value !== 'boolean' && `a ${typeof value}`;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind === 'Promise') return 'a promise, which needs `await`';
    return kind !== 'Object' && kind !== 'Array' && `of type ${kind}`;
  }

  // Counted on the way, because objects that share one another can make a text of any length.
  let chars = 0;
  function check(key, value) {
    const fault = faultOf(value, this[key], this);
    const isItem = Array.isArray(this);
    if (fault) throw new TypeError(`${isItem ? `item ${key}` : key ? `"${key.slice(0, 100)}"` : 'it'} is ${fault}.`);
    chars += (isItem ? 0 : key.length) + (typeof value === 'string' ? value.length : 0) + 2;
    if (chars > maxChars) throw new RangeError();
    return value;
  }

  try {
    return { json: JSON.stringify(list[0] ?? {}, check) ?? '{}' };
  } catch (thrown) {
    // Engines run out of stack with a RangeError, or in Firefox an InternalError.
    if (thrown?.name === 'RangeError' || thrown?.name === 'InternalError') return { error: tooBig };
    return refuse(thrown?.message);
  }
}
