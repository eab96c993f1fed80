// oxlint-disable-next-line no-unused-vars
async function connect(makeCaller, writeArguments, giveUp) {
  // Makes the global `tools`, and gives the runner its line to the page.
  const next = (source) => new Promise((resolve) => (source.onmessage = ({ data }) => resolve(data)));
  const port = await next(self);
  // Until a port has received something, Firefox may hold back what a busy worker sends on it.
  const { names, limits } = await next(port);
  const caller = makeCaller((call) => port.postMessage(call), limits, giveUp);
  port.onmessage = ({ data }) => caller.take(data);

  /** The name of each call that has no answer yet, by its promise. */
  const unfinished = new Map();
  const outraced = new WeakSet();
  let lastAnswerAt = 0;

  function call(name, list) {
    // Made here, so that its stack has the code's line.
    const failure = new Error();
    const answered = caller.call(name, () => writeArguments(list, limits));
    const promise = answered.then(({ json, error }) => {
      unfinished.delete(promise);
      lastAnswerAt = performance.now();
      if (error) throw Object.assign(failure, { name: 'ToolError', ...error });
      return json === undefined ? undefined : JSON.parse(json);
    });
    unfinished.set(promise, name);
    return promise;
  }

  // Any other name is the page's to refuse, in words that list the tools. `await` and JSON look for these two.
  const toFunction =
    (name) =>
    (...list) =>
      call(name, list);
  const isName = (key) => typeof key === 'string' && key !== 'then' && key !== 'toJSON';
  self.tools = new Proxy(Object.fromEntries(names.map((name) => [name, toFunction(name)])), {
    get: (given, key) => (key in given || !isName(key) ? given[key] : toFunction(key.slice(0, 200))),
  });

  // A call that lost a race was not forgotten, and to wait for it would undo the race.
  for (const method of ['race', 'any']) {
    const original = Promise[method];
    Promise[method] = function (iterable) {
      const entrants = [...iterable];
      return original.call(this, entrants).finally(() => {
        for (const entrant of entrants) if (unfinished.has(entrant)) outraced.add(entrant);
      });
    };
  }

  const wanted = () => [...unfinished.keys()].filter((promise) => !outraced.has(promise));
  function note(promises, what) {
    const called = [...new Set(promises.map((promise) => unfinished.get(promise)))].join(', ');
    const count = promises.length === 1 ? '1 tool call' : `${promises.length} tool calls`;
    return promises.length ? `[${count} (${called.slice(0, 200)}) ${what}]` : '';
  }

  return {
    answer: (message) => port.postMessage(message),
    isBusy: () => wanted().length > 0,
    lastAnswerAt: () => lastAnswerAt,
    noteUnawaited: () => note(wanted(), 'outlasted the code, and had to be waited for. Use `await`.'),
    noteCancelled: () => note([...unfinished.keys()], 'had to be cancelled, and may have had effects.'),
  };
}
