import { computerTool, elementDriver } from 'toolpool/computer';
import { javascriptTool } from 'toolpool/sandbox';
import { call, makePool } from '../pools.js';

export function makeSandbox(toolOptions, options) {
  const made = makePool({ worker: undefined, pageTools: { js: javascriptTool(toolOptions) }, ...options });
  return { ...made, js: async (code, runOptions) => (await made.pool.run([call('js', { code })], runOptions))[0] };
}

export function makeWorkspace(persist = '', options) {
  const worker = () =>
    new Worker(new URL('../workspace.worker.ts', import.meta.url), { type: 'module', name: persist });
  const made = makePool({ worker, ...options });
  const sh = async (command, runOptions) =>
    (await made.pool.run([call('shell', { commands: [command] })], runOptions))[0];
  return { ...made, sh };
}

/** Puts `html` in a 300 by 200 screen below the fold, with a field of the user's own outside it. */
export function makeScreen(html) {
  document.body.innerHTML = `<input id="outside"><div id="screen" style="position: relative; margin: 2000px 50px; width: 300px; height: 200px">${html}</div>`;
  return { computer: computerTool(elementDriver(document.querySelector('#screen'))) };
}

/** The size of a PNG, and its colour at a point. */
export async function inspect(url, x, y) {
  const image = await createImageBitmap(await (await fetch(url)).blob());
  const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
  context.drawImage(image, 0, 0);
  return [image.width, image.height, ...context.getImageData(x, y, 1, 1).data];
}

/** Runs each piece of code as one sandbox call, and gives each result's status and content. */
export async function runSandboxed(codes, toolOptions) {
  const { js } = makeSandbox(toolOptions);
  const results = await Promise.all(codes.map((code) => js(code)));
  return results.map(({ status, content }) => [status, content]);
}

export async function loopInShell() {
  const { sh, pool } = makeWorkspace();
  const results = [
    await sh('echo kept > a'),
    await sh('while true; do :; done', { timeoutMs: 500 }),
    await sh('cat a'),
  ];
  pool.dispose();
  return results.map(({ status, content }) => [status, content]);
}
