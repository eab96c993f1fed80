import { describeThrown } from '../../shared/errors.js';
import type { Package } from './protocol.js';

/** A call's clock stands still for a download, so one that hangs needs an end of its own. */
const FETCH_TIMEOUT_MS = 120_000;
const CORE = ['pyodide.mjs', 'pyodide.asm.mjs', 'pyodide-lock.json', 'pyodide.asm.wasm', 'python_stdlib.zip'];

interface LockEntry {
  name: string;
  file_name: string;
  sha256: string;
  imports: string[];
  depends: string[];
}

export interface Core {
  scripts: ArrayBuffer[];
  lock: string;
  files: [name: string, bytes: ArrayBuffer][];
}

const normalize = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');
const isWheel = (text: string): boolean => /\.whl(?:[?#]|$)/.test(text);
const toIntegrity = (hex: string): string =>
  `sha256-${btoa(hex.replace(/../g, (pair) => String.fromCharCode(parseInt(pair, 16))))}`;

async function download(url: URL, integrity?: string): Promise<ArrayBuffer> {
  try {
    const response = await fetch(url, { integrity, signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    // Many servers answer a wrong path with the application's page.
    if (response.headers.get('content-type')?.includes('text/html')) throw new Error('the server sent an HTML page');
    return await response.arrayBuffer();
  } catch (thrown) {
    const why = integrity && thrown instanceof TypeError ? 'it is missing, or not as the lock file has it' : undefined;
    throw new Error(`Could not load ${url.href}: ${why ?? describeThrown(thrown).message}.`, { cause: thrown });
  }
}

/** Of several failures, always the first in the list. */
async function inOrder<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Pyodide's files, fetched once for all the Pythons of one tool. Every URL is the application's or the lock file's. */
export class Distribution {
  /** The memory of a Python that has just started, or `null` once it is known that there can be none. */
  snapshot?: Uint8Array | null;
  readonly #indexURL: string;
  readonly #downloads = new Map<string, Promise<ArrayBuffer>>();
  #entries = new Map<string, LockEntry>();

  constructor(indexURL: string) {
    this.#indexURL = indexURL.replace(/\/?$/, '/');
  }

  async core(): Promise<Core> {
    const files = await inOrder(CORE.map((name) => this.#fetch(this.#locate(name))));
    const lock = new TextDecoder().decode(files[2]);
    const entries = Object.values<LockEntry>(JSON.parse(lock).packages);
    this.#entries = new Map(entries.map((entry) => [normalize(entry.name), entry]));
    return { scripts: files.slice(0, 2), lock, files: [3, 4].map((index) => [CORE[index]!, files[index]!]) };
  }

  /** What the lock file's packages can be imported as. */
  get modules(): string[] {
    return [...this.#entries.values()].flatMap(({ imports }) => imports.slice(0, 1));
  }

  /** The name of the lock file's package that has this module. */
  packageOf(module: unknown): string | undefined {
    return [...this.#entries.values()].find(({ imports }) => imports.includes(module as string))?.name;
  }

  /** Fetches wheels by their URLs, and the lock file's packages, with all that those depend on, by their names. */
  async packages(wanted: readonly string[]): Promise<Package[]> {
    const names = new Set(wanted.filter((each) => !isWheel(each)).map(normalize));
    for (const name of names) {
      const entry = this.#entries.get(name);
      if (!entry) throw new Error(`${name} is not in Pyodide's lock file, and is not the URL of a .whl file.`);
      for (const needed of entry.depends) names.add(normalize(needed));
    }
    const locked = [...names].map(async (key) => {
      const { name, file_name: fileName, sha256 } = this.#entries.get(key)!;
      return { name, fileName, bytes: await this.#fetch(this.#locate(fileName), toIntegrity(sha256)) };
    });
    const wheels = wanted.filter(isWheel).map(async (given) => {
      const url = new URL(given, document.baseURI);
      return { fileName: decodeURIComponent(url.pathname.split('/').at(-1)!), bytes: await this.#fetch(url) };
    });
    return inOrder<Package>([...locked, ...wheels]);
  }

  #locate(name: string): URL {
    return new URL(name, new URL(this.#indexURL, document.baseURI));
  }

  #fetch(url: URL, integrity?: string): Promise<ArrayBuffer> {
    const known = this.#downloads.get(url.href);
    if (known) return known;
    const started = download(url, integrity);
    this.#downloads.set(url.href, started);
    started.catch(() => this.#downloads.delete(url.href));
    return started;
  }
}
