import { serveTools } from 'toolpool/worker';
import { z } from 'zod';
import { tool } from '../src/testing/calls.js';
import { add, compute, huge, spin, wait } from './work.js';

const input = z.object({ a: z.number(), b: z.number() });

serveTools({
  add: tool(add, { input }),
  add_shared: tool(add, { input, concurrency: 1_000 }),
  wait: tool(wait, { concurrency: 10 }),
  compute: tool((args) => compute(args)),
  compute_checking: tool((args, { checkpoint }) => compute(args, checkpoint)),
  huge: tool(huge),
  accept: tool(() => 'done'),
  spin: tool(spin),
});
