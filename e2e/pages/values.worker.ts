import { output, serveTools, transfer } from 'toolpool/worker';
import { tool } from '../../src/testing/calls.js';
import { levelsOf, nested, order, reactive } from './shapes.js';

const reused = {};

/** Each of these acts out one way for a deep value to travel. */
const WAYS = {
  data: ({ levels }) => output({ text: 'Deep', data: nested(levels) }),
  value: ({ levels }) => nested(levels),
  arguments: ({ inner }) => levelsOf(inner) + 1,
  app: (_args, { app }) => levelsOf(app),
  progress: ({ levels }, { progress }) => (progress(nested(levels)), 'reported'),
};

serveTools({
  echo: tool((args) => args),
  app: tool((_args, { app }) => app),
  reactive: tool(() => reactive(order())),
  read_bytes: tool(({ buffer }) => [...new Uint8Array(buffer)]),
  /** Returns one object every time, with a new buffer in it. */
  reuse: tool(
    ({ byte, move }) => {
      reused.buffer = new Uint8Array([byte]).buffer;
      return move ? transfer(reused, [reused.buffer]) : reused;
    },
    { lane: 'reused' },
  ),
  bytes_left: tool(() => reused.buffer.byteLength, { lane: 'reused' }),
  sign_app: tool(({ name }, { app }) => (app.names.push(name), app.names.join()), { concurrency: 3 }),
  travel: tool(({ way, ...args }, context) => (way ? WAYS[way](args, context) : 'sibling'), { concurrency: 2 }),
});
