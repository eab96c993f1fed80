import { BatchError, createToolPool } from 'toolpool';
import { clients } from './model-clients.js';
import { argumentsIn, callIdsIn } from './model-wire.js';

const TOKEN_LIMIT = 96;
/** A small model may call tools for ever. */
const MAX_TURNS = 3;
/** Declared to the model, but not in the pool. A server that holds the model to a grammar allows no other unknown name. */
const MISSING_TOOL = {
  name: 'order',
  description: 'Orders an item.',
  inputSchema: { type: 'object', properties: { item: { type: 'number' } }, required: ['item'] },
};

/**
 * Gives the model one task with one tool, and then thanks it, so that all that toolpool wrote goes back to the server.
 * `limit` is the first reply's token limit. `stop` presses Stop while a tool is `'running'`, or while the second call is
 * `'streaming'`. Resolves to a record of every request. One that failed has an `error`, and is the last.
 */
export async function converse({ endpoint, client, stream, tool, prompt, limit = TOKEN_LIMIT, stop }) {
  const { format, send } = clients(endpoint)[client];
  const pool = createToolPool({
    worker: () => new Worker(new URL('../model.worker.ts', import.meta.url), { type: 'module' }),
  });
  const tools = format.declare([...(await pool.tools()), MISSING_TOOL].filter(({ name }) => name === tool));
  const history = [];
  const turns = [];

  async function takeTurn({ force = false, limit = TOKEN_LIMIT, stop = undefined }) {
    const turn = { sent: structuredClone(history), received: [], ran: [], results: [] };
    turns.push(turn);
    const controller = new AbortController();
    const { signal } = controller;
    const unsubscribe = pool.subscribe((event) => {
      if (event.type !== 'progress') return;
      turn.ran.push({ id: event.callId, args: event.value });
      if (stop === 'running') controller.abort();
    });
    async function* watch(chunks) {
      for await (const chunk of chunks) {
        turn.received.push(structuredClone(chunk));
        yield chunk;
        if (stop === 'streaming' && callIdsIn(turn.received).length === 2 && argumentsIn(chunk)) controller.abort();
      }
    }

    const response = await send({ history, tools, stream, force, limit }, { signal });
    if (!stream) turn.received.push(structuredClone(response));
    const { calls, reply } = stream
      ? format.stream(watch(response))
      : { calls: format.calls(response), reply: response };
    turn.results = await pool.run(calls, { signal }).catch((error) => {
      if (!(error instanceof BatchError && signal.aborted)) throw error.cause ?? error;
      turn.stopped = true;
      return error.results;
    });
    unsubscribe();
    turn.appended = format.messages(await reply, turn.results);
    history.push(...turn.appended);
    turn.ending = format.ending(await reply);
    return turn;
  }

  try {
    history.push({ role: 'user', content: prompt });
    let turn = await takeTurn({ force: true, limit, stop });
    while (!turn.stopped && ['calls', 'continue'].includes(turn.ending) && turns.length < MAX_TURNS) {
      turn = await takeTurn({});
    }
    history.push({ role: 'user', content: 'Thanks.' });
    await takeTurn({ limit: 16 });
  } catch (error) {
    turns.at(-1).error = String(error);
  } finally {
    pool.dispose();
  }
  return turns;
}
