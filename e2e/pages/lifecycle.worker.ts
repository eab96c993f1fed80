import { serveTools } from 'toolpool/worker';
import { never, tool } from '../../src/testing/calls.js';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Yields until the clock has jumped by `ms`, which shows that the worker was frozen with its page. */
function* untilThawed(ms) {
  for (let last = Date.now(), now = last; now - last < ms; [last, now] = [now, Date.now()]) yield;
}

/** Leaves the page a moment in which to time the call out by mistake. */
const LINGER_MS = 200;

serveTools({
  short: tool(({ ms }) => sleep(ms)),
  spin: tool(() => {
    for (;;);
  }),
  hangs: tool((_args, { progress }) => (progress('running'), never())),
  awaits: tool(async ({ frozenMs }, { progress }) => {
    progress('running');
    for (const _ of untilThawed(frozenMs)) await sleep(20);
    await sleep(LINGER_MS);
  }),
  loops: tool(({ frozenMs }, { checkpoint, progress }) => {
    progress('running');
    for (const _ of untilThawed(frozenMs)) checkpoint();
    for (const end = Date.now() + LINGER_MS; Date.now() < end;) checkpoint();
  }),
  fetches: tool(async ({ frozenMs }, { progress }) => {
    progress('running');
    for (const _ of untilThawed(frozenMs)) await sleep(20);
    await fetch('/hit/back');
    await sleep(LINGER_MS);
  }),
});
