// The sandbox can import nothing, and is given this file's text. So it is JavaScript, and one function.

/**
 * JSON that survives cycles. An object that appears in several places is written in each. Where objects share one
 * another, that text grows exponentially, so past a bound each object is written only where it first appears.
 *
 * @param {unknown} root
 * @param {(value: unknown, key: string) => unknown} spellOut Gives what to write for a value.
 * @returns {string | undefined}
 */
export function writeJson(root, spellOut) {
  // Work is counted in characters of keys and strings, with a fixed charge for each object.
  const OBJECT_WORK = 50;
  // Writing shared objects out in full may take this many times the work of writing each once, plus a fixed allowance.
  const MAX_GROWTH = 20;
  const FREE_WORK = 10_000_000;

  /**
   * One pass over `root`. If `work` passes `maxWork` the pass is given up, and its `json` is of no use.
   * @param {'mark' | 'expand'} repeats
   */
  function write(repeats, maxWork = Infinity) {
    /**
     * The objects being written, outermost first. Only these make a cycle: any other that was seen is a repeat.
     * @type {{ written: unknown, value: unknown, source: unknown }[]}
     */
    const path = [];
    /** @type {Map<unknown, 'open' | 'closed'>} */
    const states = new Map();
    let work = 0;
    let hasRepeats = false;

    /** @type {(holder: Record<string, unknown>, key: string, value: object) => unknown} */
    const replaceObject = (holder, key, value) => {
      work += OBJECT_WORK;
      for (let last = path.at(-1); last && last.written !== holder; last = path.at(-1)) {
        states.set(last.value, 'closed').set(last.source, 'closed');
        path.pop();
      }
      // `value` may be what a `toJSON` has just made, so the object that it came from identifies it too.
      const source = holder[key];
      const state = states.get(value) ?? states.get(source);
      if (state === 'open') return '[Circular]';
      hasRepeats ||= state === 'closed';
      if (state === 'closed' && repeats === 'mark') return '[Repeated]';
      const written = spellOut(value, key);
      if (typeof written === 'object') {
        states.set(value, 'open').set(source, 'open');
        path.push({ written, value, source });
      }
      return written;
    };

    const json = JSON.stringify(root, function (key, value) {
      if (work > maxWork) return undefined;
      const isObject = typeof value === 'object' && value !== null;
      const written = isObject ? replaceObject(this, key, value) : spellOut(value, key);
      work += key.length + (typeof written === 'string' ? written.length : 1);
      return written;
    });
    return { json, work, hasRepeats };
  }

  const brief = write('mark');
  if (!brief.hasRepeats) return brief.json;
  const maxWork = FREE_WORK + MAX_GROWTH * brief.work;
  const full = write('expand', maxWork);
  return full.work > maxWork ? brief.json : full.json;
}
