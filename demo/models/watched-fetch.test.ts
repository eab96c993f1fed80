import { afterEach, expect, test, vi } from 'vitest';
import { SilenceError } from './errors.js';
import { watchedFetch } from './watched-fetch.js';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test('pings keep a stream open, and the wait counts from the last one', async () => {
  vi.useFakeTimers();
  let source;
  vi.stubGlobal('fetch', async () => new Response(new ReadableStream({ start: (stream) => (source = stream) })));
  let outcome;
  (await watchedFetch('/')).text().catch((error) => (outcome = error));
  for (let ping = 0; ping < 10; ping++) {
    source.enqueue(new TextEncoder().encode(': ping\n\n'));
    await vi.advanceTimersByTimeAsync(119_000);
  }
  expect(outcome).toBeUndefined();
  await vi.advanceTimersByTimeAsync(1_000);
  expect(outcome).toBeInstanceOf(SilenceError);
});

test('a stream under another content type is still read', async () => {
  vi.useFakeTimers();
  vi.stubGlobal('fetch', async () => new Response('data: {}\n\n', { headers: { 'content-type': 'text/plain' } }));
  expect(await (await watchedFetch('/')).text()).toBe('data: {}\n\n');
});
