export interface Resolvers<Value> {
  promise: Promise<Value>;
  resolve(value: Value): void;
}

/** `Promise.withResolvers`, which Node 20 lacks. Page tools run there in tests. */
export function withResolvers<Value = void>(): Resolvers<Value> {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => (resolve = settle));
  return { promise, resolve };
}

/** Gives a function that runs `work` in a microtask, once for all the requests made until then. */
export function coalesced(work: () => void): () => void {
  let isRequested = false;
  const run = (): void => {
    isRequested = false;
    work();
  };
  return () => {
    if (!isRequested) void Promise.resolve().then(run);
    isRequested = true;
  };
}

/** Settles as `work` does, unless `signal` aborts first. */
export function unlessAborted<Value>(work: Promise<Value>, signal?: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    signal?.addEventListener('abort', () => reject(signal.reason));
    work.then(resolve, reject);
    signal?.throwIfAborted();
  });
}

let channel: MessageChannel | undefined;
const waiting: (() => void)[] = [];

function resumeOne(): void {
  waiting.shift()!();
  // A port with a listener keeps a Node process alive.
  if (waiting.length === 0) channel!.port1.onmessage = null;
}

/** Resolves in a new task. A message takes 0.04 ms where a nested `setTimeout` takes 4, and is never throttled. */
export function nextTask(): Promise<void> {
  channel ??= new MessageChannel();
  channel.port1.onmessage = resumeOne;
  channel.port2.postMessage(0);
  return new Promise((resolve) => waiting.push(resolve));
}
