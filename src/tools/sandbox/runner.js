// oxlint-disable-next-line no-unused-vars
async function run(writeJson, connect, makeBody, { limit, firstLine, excerpts }) {
  let answer = postMessage.bind(self);
  /** From tools.js, for code that may call tools. */
  let calls;
  self.postMessage = self.close = undefined;

  function spellOut(value) {
    const isText = typeof value === 'bigint' || (typeof value === 'number' && !isFinite(value));
    if (isText || value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value)) return Array.from(value);
    return value?.[Symbol.toStringTag] && !Object.keys(value).length ? `[${value[Symbol.toStringTag]}]` : value;
  }

  function show(root) {
    if (root instanceof Error || typeof root !== 'object' || root === null) return String(root);
    return writeJson(root, spellOut);
  }

  /** Holds the head and tail of all that is added, so that a flood costs no memory. */
  function headAndTail() {
    let [head, tail, length] = ['', '', 0];
    const add = (text) => {
      const room = Math.max(limit - head.length, 0);
      head += text.slice(0, room);
      tail += text.slice(room).slice(-limit);
      if (tail.length > 2 * limit) tail = tail.slice(-limit);
      length += text.length;
    };
    const read = (size) => {
      const whole = head + tail;
      if (length <= size) return whole;
      const half = Math.max(Math.floor(size / 2) - 20, 1);
      return `${whole.slice(0, half)}\n[${length - 2 * half} characters cut]\n${whole.slice(-half)}`;
    };
    return { add, read };
  }

  /** Names the innermost line of the model's code in an error's stack. Engines agree only on `url:line:column`. */
  function where(thrown) {
    const stack = typeof thrown?.stack === 'string' ? thrown.stack : '';
    for (const [, line] of stack.matchAll(/blob:[^\s:]*:(\d+):\d+/g)) {
      const index = line - firstLine;
      if (index in excerpts) return ` (line ${index + 1}: ${excerpts[index]})`;
    }
    return '';
  }

  const logged = headAndTail();
  const log = (prefix, values) => logged.add(`${prefix}${values.map(show).join(' ')}\n`);
  for (const name of ['log', 'info', 'debug', 'dir', 'table', 'trace']) console[name] = (...values) => log('', values);
  for (const name of ['warn', 'error']) console[name] = (...values) => log(`[${name}] `, values);
  console.assert = (holds, ...values) => void (holds || log('[assertion failed] ', values));
  const logUncaught = (thrown) => log('[uncaught] ', [show(thrown) + where(thrown)]);
  for (const type of ['error', 'unhandledrejection']) {
    addEventListener(type, (event) => {
      event.preventDefault();
      logUncaught(event.reason ?? event.error ?? event.message);
    });
  }

  // For a `main()` that is not awaited.
  const timers = new Set();
  const { setTimeout: later, clearTimeout: clear } = self;
  self.setTimeout = (...args) => {
    const id = later(...args);
    timers.add(id);
    later(() => timers.delete(id), args[1]);
    return id;
  };
  self.clearTimeout = (id) => void (timers.delete(id), clear(id));
  let isPromisePending = false;
  async function linger(ms) {
    const start = performance.now();
    const hasTime = () => performance.now() < Math.max(start, calls?.lastAnswerAt() ?? 0) + ms;
    // It ends only after a pause with no call running, in which a failure that nothing caught is logged.
    let wasBusy;
    do {
      wasBusy = calls?.isBusy();
      await new Promise((resolve) => later(resolve, 5));
    } while (wasBusy || calls?.isBusy() || ((timers.size || isPromisePending) && hasTime()));
  }
  const logNote = (note) => void (note && log('', [note]));

  let ending = headAndTail();
  const give = (value) => void (value === undefined || ending.add(show(value) ?? ''));

  // The code did not ask for its last expression to be awaited or shown, so neither may hang or fail the call.
  let last;
  async function giveLast() {
    try {
      isPromisePending = last instanceof Promise;
      give(isPromisePending ? await last : last);
    } catch (thrown) {
      logUncaught(thrown);
    }
    isPromisePending = false;
    logNote(calls?.noteUnawaited());
  }

  let hasAnswered = false;
  function finish(failed) {
    hasAnswered = true;
    logNote(calls?.noteCancelled());
    const room = limit - 40;
    const outcome = ending.read(room - logged.read(room / 2).length);
    const logs = logged.read(room - outcome.length).trimEnd();
    answer({ failed, text: [outcome, logs && `Console:\n${logs}`].filter(Boolean).join('\n\n') });
  }
  function fail(text) {
    ending = headAndTail();
    ending.add(text);
    finish(true);
  }

  if (connect) {
    calls = await connect((message) => hasAnswered || fail(message));
    answer = calls.answer;
  }
  try {
    const body = makeBody((value) => void (last = value));
    const value = await body();
    const isLeftRunning = value === undefined || calls?.isBusy();
    if (value === undefined) giveLast();
    else {
      give(value);
      logNote(calls?.noteUnawaited());
    }
    await linger(isLeftRunning ? 1_000 : 0);
    if (isLeftRunning && timers.size) logNote('[Timers were still pending, and were dropped. Use `await`.]');
    else if (isPromisePending) logNote('[The last promise was still pending, and was dropped. Use `await`.]');
    finish(false);
  } catch (thrown) {
    const text = typeof thrown?.message === 'string' ? `${thrown.name ?? 'Error'}: ${thrown.message}` : show(thrown);
    fail(text + where(thrown));
  }
}
