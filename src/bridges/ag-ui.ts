import type { AbstractAgent, Message, RunAgentParameters } from '@ag-ui/client';
import { unlessAborted } from '../shared/async.js';
import { BatchError } from '../shared/batch-error.js';
import { check, checkOptions, COUNT, isObject, LIST, SIGNAL, type Rule } from '../shared/options.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { answerCalls } from './ag-ui-calls.js';
import { abandon, strandedCalls } from './ag-ui-history.js';
import { step } from './ag-ui-step.js';

/** `context` and `forwardedProps` go with every request, and `resume` with the first. */
interface AgUiOptions extends Pick<RunAgentParameters, 'context' | 'forwardedProps' | 'resume'> {
  /** Stops the request or the tools, whichever is running. No request follows. */
  signal?: AbortSignal;
  /** The most requests to make. The calls of the last are still answered. Default 20. */
  maxSteps?: number;
}

interface AgUiResult {
  /** `interrupted`: the server waits for `resume` to answer `agent.pendingInterrupts`. */
  ending: 'done' | 'interrupted' | 'cancelled' | 'max_steps';
  /** What the server gave as its run's result, if it is `done`. */
  result?: unknown;
  /** What `agent.messages` gained, answers included. */
  newMessages: Message[];
}

const AGENT: Rule = ['an AG-UI agent', (value) => isObject(value) && typeof value.runAgent === 'function'];
const RULES = { signal: SIGNAL, maxSteps: COUNT, context: LIST, resume: LIST };

/** Each agent's loop, while it lasts. `agent.isRunning` is false while tools run. */
const loops = new WeakMap<AbstractAgent, { stopped: AbortSignal; ended: Promise<unknown> }>();

async function loop(
  pool: AnyPool,
  agent: AbstractAgent,
  { maxSteps = 20, context, forwardedProps, resume }: AgUiOptions,
  stop: AbortController,
): Promise<Omit<AgUiResult, 'newMessages'>> {
  const { signal } = stop;
  for (let steps = 0; steps < maxSteps && !signal.aborted; steps++) {
    const infos = await unlessAborted(pool.tools(), signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    if (!infos || signal.aborted) break;
    const tools = infos.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema }));

    const isFirst = steps === 0;
    // The open calls of an interrupted run are the server's to settle.
    const isInterrupted = isFirst && (resume?.length || agent.pendingInterrupts.length);
    if (!isInterrupted) {
      const declared = new Set(tools.map(({ name }) => name));
      const stranded = strandedCalls(agent.messages, declared);
      abandon(agent, isFirst ? stranded : stranded.filter((call) => declared.has(call.function.name)));
    }

    const run = await step(agent, { tools, context, forwardedProps, resume: isFirst ? resume : undefined }, stop);
    if (run.outcome !== 'success') return { ending: run.outcome };
    if (run.calls.length === 0) return { ending: 'done', result: run.result };
    try {
      await answerCalls(pool, agent, run.calls, { signal, takesImages: run.takesImages });
    } catch (error) {
      // The signal has aborted, or the pool is disposed.
      if (error instanceof BatchError && error.name === 'AbortError') return { ending: 'cancelled' };
      throw error;
    }
  }
  return { ending: signal.aborted ? 'cancelled' : 'max_steps' };
}

/**
 * Runs an AG-UI agent to its end, with the pool answering its frontend tools. It rejects if a run fails or a failure
 * escalates. However it ends, `agent.messages` can be sent again.
 */
export async function runAgUi(pool: AnyPool, agent: AbstractAgent, options: AgUiOptions = {}): Promise<AgUiResult> {
  check('agent', agent, AGENT);
  if (!('maxProtocolVersion' in agent && 'pendingInterrupts' in agent)) {
    throw new TypeError('runAgUi needs @ag-ui/client 1 or later, and this agent is from an older version');
  }
  checkOptions(options, RULES);
  // A message sent straight after Stop waits for the stopped calls' answers.
  while (loops.get(agent)?.stopped.aborted) await loops.get(agent)!.ended;
  if (loops.has(agent) || agent.isRunning)
    throw new Error('The agent is already running: stop it, or wait for its end');

  const { signal } = options;
  const stop = new AbortController();
  // Without the signal's reason: the client knows a stop only by the default one.
  const onAbort = (): void => stop.abort();
  if (signal?.aborted) onAbort();
  signal?.addEventListener('abort', onAbort);
  const known = new Set(agent.messages.map(({ id }) => id));
  const running = loop(pool, agent, options, stop).finally(() => {
    signal?.removeEventListener('abort', onAbort);
    loops.delete(agent);
  });
  loops.set(agent, { stopped: stop.signal, ended: running.catch(() => {}) });
  return { ...(await running), newMessages: agent.messages.filter(({ id }) => !known.has(id)) };
}
