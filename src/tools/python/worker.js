// oxlint-disable-next-line no-unused-vars
function serve({ boot, makeCaller, makeMirror, makePrinted, makeProbe }) {
  // Carries out the page's orders, which protocol.ts lists.
  let port, runtime, notebook, mirror, probe, settings;
  /** The run that is under way. */
  let run;

  const reportLost = (why) => port.postMessage({ lost: why });

  // What a stray task throws must not reach the frame, which would end this worker for it.
  for (const type of ['error', 'unhandledrejection']) addEventListener(type, (event) => event.preventDefault());

  function onFatal(error) {
    const cause = String(error?.message).slice(0, 200);
    if (error?.name === 'Exit') reportLost(`The code ended Python itself: ${cause}.`);
    else if (/stack|recursion/i.test(cause)) reportLost('Python crashed, because the code recursed too deeply.');
    else reportLost(`Python crashed: ${cause}.`);
  }

  function writer() {
    const decoder = new TextDecoder();
    return {
      write(bytes) {
        run?.printed.add(decoder.decode(bytes, { stream: true }));
        return bytes.length;
      },
    };
  }

  /** What notebook.py may ask for. */
  const host = {
    wasStopped: () => !!run.wasStopped,
    nap: (ms) => probe.nap(ms),
    call: async (name, json) =>
      JSON.stringify(await (run?.caller.call(name, () => ({ json })) ?? new Promise(() => {}))),
    showFigure: (bytes) => void run.figures.push(Uint8Array.from(bytes)),
    // WebAssembly never gives memory back, and what filled it is most likely still in a variable.
    endIfFull() {
      if (runtime.isMemoryFull()) reportLost('Python ran out of memory. Use less at once.');
    },
  };

  const orders = {
    async start(given) {
      settings = given.settings;
      probe = makeProbe(given.flag);
      runtime = await boot(given);
      const { pyodide, made } = runtime;
      pyodide._api.on_fatal = onFatal;
      pyodide.setStdout(writer());
      pyodide.setStderr(writer());
      pyodide.setInterruptBuffer(probe.buffer);
      mirror = makeMirror(pyodide.FS, settings.workspace);
      notebook = pyodide.pyimport('_toolpool');
      notebook.start(host, JSON.stringify(settings.tools ?? null));
      return made;
    },

    missingImports: (code) => JSON.parse(notebook.missing_imports(code)),
    install: (packages) => runtime.install(packages),

    async run({ code, flag, limit }) {
      mirror.restore();
      const caller = makeCaller((call) => port.postMessage({ call }), settings.calls, reportLost);
      const { printed, figures } = (run = { printed: makePrinted(limit), figures: [], caller });
      probe.watch(flag);
      const { text, ...ending } = JSON.parse(await notebook.run(code));
      probe.watch(undefined);
      run = undefined;
      printed.addLine(text);
      const files = ending.failed ? { hadChanges: mirror.hasChanges() } : { changes: mirror.propose(), figures };
      return { ...ending, ...files, text: printed.text() };
    },
  };

  const notes = {
    stop() {
      if (!run) return;
      run.wasStopped = true;
      notebook.stop();
    },
    reply: (reply) => run?.caller.take(reply),
    catchUp: (answer) => mirror.catchUp(answer),
    accept: () => mirror.accept(),
  };

  async function obey({ data: { order, note, value } }) {
    try {
      if (note) return void notes[note](value);
      const answer = await orders[order](value);
      port.postMessage({ answer }, answer instanceof Uint8Array ? [answer.buffer] : []);
    } catch (thrown) {
      const cause = String(thrown?.message ?? thrown)
        .trim()
        .split('\n')
        .at(-1);
      reportLost(`Python ${order === 'start' ? 'could not start' : 'crashed'}: ${cause}`);
    }
  }

  addEventListener('message', ({ data }) => ((port = data).onmessage = obey), { once: true });
}
