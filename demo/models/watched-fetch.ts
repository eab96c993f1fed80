import { NotAStreamError, SilenceError } from './errors.js';

/** A local server may have to load the model first, and gives that up if its client leaves. */
const FIRST_BYTE_MS = 5 * 60_000;
const NEXT_BYTE_MS = 2 * 60_000;
const START_CHARS = 300;

/**
 * A `fetch` for a model's stream. It fails when the endpoint goes silent, or answers with something else.
 * It watches bytes, since the SDKs hide the pings with which a server says that it is still at work.
 */
export async function watchedFetch(url: RequestInfo | URL, init: RequestInit = {}): Promise<Response> {
  const silence = new AbortController();
  let timer: ReturnType<typeof setTimeout>;
  /** The last timer is left to run out: aborting a request that is over does nothing. */
  function allow(ms: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(new SilenceError(ms)), ms);
  }

  allow(FIRST_BYTE_MS);
  const signal = AbortSignal.any(init.signal ? [init.signal, silence.signal] : [silence.signal]);
  // A redirect could carry the key to a host that the user never typed.
  const response = await fetch(url, { ...init, signal, redirect: 'error' });
  if (!response.ok || !response.body) return response;

  let start = '';
  const watcher = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, stream) {
      allow(NEXT_BYTE_MS);
      if (start.length < START_CHARS) start += new TextDecoder().decode(bytes.subarray(0, START_CHARS));
      stream.enqueue(bytes);
    },
    flush() {
      // The body decides, since some servers stream under another content type.
      if (!/^\s*(data|event|id|retry)?:/.test(start)) throw new NotAStreamError(start.trim() || 'It was empty.');
    },
  });
  return new Response(response.body.pipeThrough(watcher, { signal: silence.signal }), response);
}
