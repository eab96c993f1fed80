// Gives the endpoint that `npm run test:model` talks to: the one in `MODEL_URL`, or a llama-server on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { fileSetting, installModel, installServer } from './model-install.mjs';

const TEMPLATE = fileURLToPath(new URL('model-template.jinja', import.meta.url));
const POLL_MS = 100;

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function startLlamaServer() {
  const program = installServer();
  const ownFile = fileSetting('MODEL_FILE');
  const file = ownFile ?? (await installModel());
  const port = await freePort();
  const options = ['--model', file, '--host', '127.0.0.1', '--port', port, '--ctx-size', 4096, '--parallel', 1];
  options.push('--jinja', ...(ownFile ? ['--reasoning', 'off'] : ['--chat-template-file', TEMPLATE]));

  const child = spawn(program, options, { stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn');
  const closed = once(child, 'close');
  // It keeps nothing, and on a gentler signal it waits for its clients.
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  let log = '';
  child.stderr.on('data', (data) => (log = (log + data).slice(-4000)));

  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => {}))?.ok) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${program} ended as it started:\n${log}`);
    await delay(POLL_MS);
  }
  const { build_info: build } = await (await fetch(`${url}/props`)).json();
  return {
    endpoint: { url: `${url}/v1`, model: basename(file, '.gguf'), key: 'none' },
    server: `llama-server ${build}`,
    stop: () => (kill(), closed),
  };
}

/** Resolves to `{ endpoint: { url, model, key }, server, stop }`, once the endpoint is ready. */
export async function startModel() {
  const { MODEL_URL: url, MODEL_NAME: model, MODEL_KEY: key } = process.env;
  if (!url) return startLlamaServer();
  if (!/^https?:\/\/./.test(url)) throw new Error(`MODEL_URL must be like http://localhost:11434/v1, but is ${url}`);
  if (!model) throw new Error('MODEL_URL needs MODEL_NAME, the model to ask for');
  return { endpoint: { url, model, key: key || 'none' }, server: new URL(url).host, stop() {} };
}
