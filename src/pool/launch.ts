// Why a worker's script did not load. For a 404, a wrong MIME type, a syntax error, a bare import and a CSP alike,
// Chromium fires an `error` event that holds nothing, not even the script's URL. So the cause is looked for afterwards.

export const FAILED_TO_LOAD = 'Its script failed to load';
const SEARCH_MS = 5_000;

/** A worker that imports the URL that it is sent, since `import()` rejects with the reason that `new Worker` hides. */
const IMPORTER = `onmessage = ({ data }) => import(data).then(() => '', String).then((error) => setTimeout(() => {
  const missing = performance.getEntriesByType('resource').find((entry) => entry.responseStatus >= 400);
  postMessage({ cause: missing ? 'it imports ' + missing.name + ', which gave HTTP ' + missing.responseStatus : error });
}))`;

interface ScriptAddress {
  url: URL;
  isModule: boolean;
}

/** A `Worker` does not tell its URL, so the constructor is watched for the length of one synchronous call. */
function makeWatched(make: () => Worker): { worker: Worker; script?: ScriptAddress } {
  const Original = globalThis.Worker;
  if (!Original || !globalThis.location) return { worker: make() };
  const scripts = new Map<Worker, ScriptAddress>();
  const Watched = new Proxy(Original, {
    construct(target, args: ConstructorParameters<typeof Worker>, newTarget) {
      const worker: Worker = Reflect.construct(target, args, newTarget);
      const url = new URL(args[0], globalThis.document?.baseURI ?? location.href);
      scripts.set(worker, { url, isModule: args[1]?.type === 'module' });
      return worker;
    },
  });
  Reflect.set(globalThis, 'Worker', Watched);
  try {
    const worker = make();
    return { worker, script: scripts.get(worker) };
  } finally {
    Reflect.set(globalThis, 'Worker', Original);
  }
}

/** What is wrong with the server's answer. A request that fails tells nothing, as `connect-src` may be why. */
async function faultOfResponse(url: URL, signal: AbortSignal): Promise<string | undefined> {
  const response = await fetch(url, { signal }).catch(() => undefined);
  if (!response) return navigator.onLine ? undefined : 'the browser is offline';
  void response.body?.cancel().catch(() => {});
  if (!response.ok) return `the server gave HTTP ${response.status}`;
  const type = response.headers.get('content-type');
  return /(java|ecma)script/i.test(type ?? '') ? undefined : `its MIME type is ${type ?? 'missing'}, not JavaScript`;
}

/** The browser's own words for a syntax error or a bad import. Nothing if the page allows no worker from a blob. */
async function faultOfModule(url: URL, signal: AbortSignal): Promise<string | undefined> {
  const source = URL.createObjectURL(new Blob([IMPORTER], { type: 'text/javascript' }));
  let importer: Worker | undefined;
  try {
    signal.throwIfAborted();
    const worker = (importer = new Worker(source, { type: 'module' }));
    worker.postMessage(url.href);
    return await new Promise((resolve) => {
      // A script that loads this time posts messages of its own.
      worker.addEventListener('message', ({ data }) => resolve(data?.cause));
      worker.addEventListener('error', (event) => {
        event.preventDefault();
        resolve(undefined);
      });
      signal.addEventListener('abort', () => resolve(undefined));
    });
  } catch {
    return undefined;
  } finally {
    importer?.terminate();
    URL.revokeObjectURL(source);
  }
}

/** A worker that is starting, and what is needed to say why its script did not load. */
export class Launch {
  readonly worker: Worker;
  readonly #script?: ScriptAddress;
  readonly #closed = new AbortController();
  /** What the page's CSP has refused to load into a worker since this one was made. */
  readonly #blocked: string[] = [];

  constructor(make: () => Worker) {
    ({ worker: this.worker, script: this.#script } = makeWatched(make));
    globalThis.document?.addEventListener(
      'securitypolicyviolation',
      ({ disposition, effectiveDirective, blockedURI }) => {
        if (disposition === 'enforce' && effectiveDirective === 'worker-src') this.#blocked.push(blockedURI);
      },
      { signal: this.#closed.signal },
    );
  }

  /** Never rejects. */
  async explain(): Promise<string> {
    if (!this.#script) return `${FAILED_TO_LOAD}, and the browser did not say why`;
    const timer = setTimeout(() => this.close(), SEARCH_MS);
    const cause = await this.#findCause(this.#script);
    clearTimeout(timer);
    return `${FAILED_TO_LOAD} from ${this.#script.url}: ${cause || 'the browser did not say why'}`;
  }

  /** Stops listening, and gives up any search. */
  close(): void {
    this.#closed.abort();
  }

  async #findCause({ url, isModule }: ScriptAddress): Promise<string | undefined> {
    // A report leaves out the fragment, and of a blob's or another origin's URL it gives only the start.
    const names = [url.href.replace(/#.*/, ''), url.origin, url.protocol.slice(0, -1)];
    if (this.#blocked.some((blocked) => names.includes(blocked))) {
      return "the page's Content Security Policy blocks it. Allow it in worker-src";
    }
    if (url.protocol !== 'data:' && url.origin !== location.origin)
      return "a worker's script must have the page's origin";
    const { signal } = this.#closed;
    const fault = (await faultOfResponse(url, signal)) ?? (isModule ? await faultOfModule(url, signal) : undefined);
    // An import that the policy blocks is reported under its own URL, and `import()` says only that it failed.
    const blocked = this.#blocked.find((uri) => uri.startsWith('http'));
    if (!blocked) return fault;
    return `${fault || 'the browser did not say why'}. Meanwhile, the page's Content Security Policy kept ${blocked} from a worker`;
  }
}
