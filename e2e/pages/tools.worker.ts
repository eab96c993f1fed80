import { jsonSchema } from 'toolpool/json-schema';
import { FatalError, output, serveTools, transfer } from 'toolpool/worker';
import { z } from 'zod';
import { aborted, gate, hold, never, tool } from '../../src/testing/calls.js';

const variant = self.name;
if (variant === 'throws') throw new Error('Broken at load');
if (variant === 'silent') await never();
if (variant === 'late') await fetch('/hit/late');

const post = (name, init) => fetch(`/hit/${name}`, { method: 'POST', ...init });
const burn = (ms) => {
  for (const end = performance.now() + ms; performance.now() < end;);
};
const spin = (_args, { progress }) => {
  progress('spinning');
  for (;;);
};
/** A request that no fence holds back, since it does not yield. */
const sendNow = (method, url) => {
  const request = new XMLHttpRequest();
  request.open(method, url, false);
  request.send();
};
/** Stays busy until the page revokes `url`. */
const spinUntilRevoked = (url) => {
  try {
    for (;;) sendNow('GET', url);
  } catch {}
};
/** `checkpoint` promises to see a cancel that is 70 ms old. */
const CANCEL_AGE_MS = 100;
const checkThenWrite = ({ url, name }, { checkpoint, progress }) => {
  progress(url);
  spinUntilRevoked(url);
  burn(CANCEL_AGE_MS);
  checkpoint();
  sendNow('POST', `/hit/${name}`);
};
const THROWN = {
  error: () => new Error('It broke'),
  fatal: () => new FatalError('It is fatal'),
  abort: () => new DOMException('It gave up', 'AbortError'),
  closure: () => ({ closure() {} }),
  nothing: () => undefined,
};
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
let count = 0;
let arrivals = 0;
const pair = gate();
const thrown = [];

serveTools(
  {
    add: tool(({ a, b }) => a + b, { input: z.object({ a: z.number(), b: z.number().default(1) }), readOnly: true }),
    shout: tool(({ text }) => text.toUpperCase(), {
      input: jsonSchema({ type: 'object', properties: { text: { type: 'string' } }, required: ['text'] }),
    }),
    fail: tool(({ kind = 'error' }) => Promise.reject(THROWN[kind]())),
    post: tool(async ({ name }) => (await post(name)).status),
    guarded_post: tool(async ({ name }) => (await post(name)).status, { needsApproval: true }),
    picture: tool(() => output({ text: 'A pixel', images: [{ mediaType: 'image/png', base64: PIXEL }] })),
    huge: tool(() => ({ text: 'x'.repeat(50e6), big: 1n, closure() {} })),
    double: tool(
      ({ buffer }) => {
        self.kept = new Uint8Array(buffer).map((byte) => byte * 2).buffer;
        return transfer({ buffer: self.kept }, [self.kept]);
      },
      { lane: 'state' },
    ),
    kept_bytes: tool(() => self.kept.byteLength, { lane: 'state' }),
    where: tool(() => ({ toJSON: () => typeof WorkerGlobalScope }), {
      input: z.object({}).refine(() => typeof document === 'undefined'),
    }),

    spin: tool(spin),
    spin_briefly: tool(spin, { timeoutMs: 200 }),
    regex: tool(() => /^(a+)+$/.test(`${'a'.repeat(60)}!`)),
    shared: tool((args, context) => (args.spin ? spin(args, context) : never()), { concurrency: 4 }),
    /** Waits until the page releases a lock, then returns or throws. */
    wait: tool(async ({ lock, fail }, { progress }) => {
      progress('waiting');
      await navigator.locks.request(lock, () => {});
      if (fail) throw THROWN.error();
      return 'released';
    }),
    clean_up: tool(async ({ kind }, { signal, progress }) => {
      progress('waiting');
      await aborted(signal);
      throw THROWN[kind]();
    }),

    compute_then_post: tool(async ({ ms, lock }, { progress }) => {
      await hold(lock);
      progress('computing');
      burn(ms);
      await post('too-late');
    }),
    /** Computes until the page revokes `url`, so that the cancel is already on its way when it posts. */
    post_after_revoke: tool(async ({ url }, { progress }) => {
      progress('computing');
      spinUntilRevoked(url);
      await post('too-late');
    }),
    post_from_nested_worker: tool(async (_args, { signal, progress }) => {
      const code = `onmessage = ({ data }) => fetch(data).then(() => postMessage('sent')); postMessage('ready')`;
      const nested = new Worker(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })));
      const answer = () => new Promise((resolve) => (nested.onmessage = resolve));
      await answer();
      progress('waiting');
      await aborted(signal);
      await post('own').catch(() => {});
      nested.postMessage(`${location.origin}/hit/nested`);
      await answer();
    }),
    post_on_cancel: tool(async (_args, { signal, progress }) => {
      progress('waiting');
      await aborted(signal);
      await post('plain').catch(() => {});
      await post('keepalive', { keepalive: true });
    }),

    /** Computes until the page revokes `url`, and only then reaches its first checkpoint. */
    check_then_write: tool(async (args, context) => {
      if (args.lock) await hold(args.lock);
      checkThenWrite(args, context);
    }),
    check_then_write_in_lane: tool(checkThenWrite, { lane: 'state', cancelGraceMs: 20_000 }),
    /** Two calls go on in one task, so that their worker reads no message between their checkpoints. */
    check_then_write_in_pair: tool(
      async (args, context) => {
        if (++arrivals === 2) pair.open();
        await pair.opened;
        checkThenWrite(args, context);
      },
      { concurrency: 2, cancelGraceMs: 20_000 },
    ),
    check_forever: tool(
      (_args, { checkpoint, progress }) => {
        progress('checking');
        try {
          for (;;) checkpoint();
        } catch (error) {
          thrown.push(error.name);
        }
      },
      { lane: 'state', cancelGraceMs: 20_000 },
    ),
    last_thrown: tool(() => thrown.pop() ?? 'nothing', { lane: 'state' }),
    /** Returns, and keeps its worker from the next call for `ms` once the page releases a lock. */
    stall_later: tool(
      ({ lock, ms }) => {
        void navigator.locks.request(lock, () => {
          new BroadcastChannel(lock).postMessage('stalled');
          burn(ms);
        });
      },
      { lane: 'state' },
    ),

    count: tool(() => ++count, { lane: 'state' }),
    count_on: tool(
      ({ ms = Infinity }, { checkpoint, progress }) => {
        for (const end = performance.now() + ms; performance.now() < end; checkpoint()) progress('looping');
        return 'finished';
      },
      { lane: 'state', cancelGraceMs: 20_000 },
    ),
    count_stuck: tool(spin, { lane: 'state', timeoutMs: 100 }),

    close: tool(async ({ name }) => {
      if (name) await post(name);
      self.close();
    }),
    stray: tool(async () => {
      void Promise.reject(new Error('Stray rejection'));
      self.postMessage(null);
      await new Promise((resolve) => {
        setTimeout(() => {
          setTimeout(resolve);
          throw new Error('Stray throw');
        });
      });
      return 'innocent';
    }),
  },
  { fence: variant !== 'unfenced' },
);
if (variant === 'closes') self.close();
