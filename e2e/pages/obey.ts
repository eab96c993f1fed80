/** Orders that every page takes, as the module `page`. */
const PAGE = {
  async evaluate(source, { argument }) {
    // oxlint-disable-next-line no-eval -- A test's function comes as text, as it does through Playwright.
    const result = await (0, eval)(`(${source})`)(argument);
    return JSON.stringify(result, (_key, value) => (value === undefined ? '\0undefined' : value));
  },
};

/** Takes orders from `openBrowser`. An error or rejection that reaches the page fails the order under way. */
export function obey(load) {
  const socket = new WebSocket(`ws://${location.host}/orders`);
  const answer = (fields) => socket.send(JSON.stringify(fields));
  const strays = [];
  addEventListener('error', ({ message }) => strays.push(message));
  addEventListener('unhandledrejection', ({ reason }) => strays.push(`Unhandled rejection: ${reason}`));

  socket.onopen = () => answer({ value: navigator.userAgent });
  socket.onmessage = async ({ data }) => {
    const [module, name, ...args] = JSON.parse(data);
    try {
      const value = await (module === 'page' ? PAGE : await load(module))[name](...args);
      answer({ value, error: strays.splice(0).join('\n') });
    } catch (error) {
      answer({ error: `${error}\n${error?.stack}` });
    }
  };
}
