// Gets llama.cpp and a small model, once, into a cache that every checkout shares.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { findOnPath } from './find-chromium.mjs';
import { toGguf } from './model-gguf.mjs';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'toolpool');

/** The file that an environment variable names, if it is set. */
export function fileSetting(name) {
  const path = process.env[name];
  if (path && !existsSync(path)) throw new Error(`${name} names ${path}, which does not exist`);
  return path || undefined;
}

/** The `llama-server` that `LLAMA_SERVER` names, or one on PATH, or conda-forge's. */
export function installServer() {
  const prefix = join(CACHE, 'llama.cpp');
  const cached = join(prefix, 'bin', 'llama-server');
  const found = fileSetting('LLAMA_SERVER') ?? findOnPath('llama-server') ?? [cached].find(existsSync);
  if (found) return found;
  if (!findOnPath('micromamba')) {
    throw new Error('There is no llama-server. Install llama.cpp or micromamba, or set LLAMA_SERVER or MODEL_URL');
  }
  console.log(`Installing llama.cpp in ${prefix}`);
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  execFileSync('micromamba', ['create', ...options, 'llama.cpp=*=cpu*'], { stdio: 'inherit' });
  return cached;
}

async function download(file) {
  const url = `https://huggingface.co/${MODEL}/resolve/main/${file}`;
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}. Set MODEL_FILE to a GGUF file of your own`);
  return Buffer.from(await response.arrayBuffer());
}

/** The path of the default model, as GGUF. */
export async function installModel() {
  const path = join(CACHE, `${basename(MODEL)}-Q8_0.gguf`);
  if (existsSync(path)) return path;
  console.log(`Downloading ${MODEL} to ${path}`);
  const files = ['config.json', 'tokenizer.json', 'model.safetensors'];
  const [config, tokenizer, weights] = await Promise.all(files.map(download));
  await mkdir(CACHE, { recursive: true });
  // An interrupted run must not leave half a model under the real name.
  await writeFile(`${path}.part`, toGguf(JSON.parse(config), JSON.parse(tokenizer), weights));
  await rename(`${path}.part`, path);
  return path;
}
