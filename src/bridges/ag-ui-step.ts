// One request to an AG-UI agent, and what it leaves for the frontend to do.
import type { AbstractAgent, AgentSubscriber, RunAgentParameters, ToolCall } from '@ag-ui/client';
import { abandon, callsIn, openCalls } from './ag-ui-history.js';

type Finish = Parameters<NonNullable<AgentSubscriber['onRunFinishedEvent']>>[0];

export type Step =
  | { outcome: 'interrupted' | 'cancelled' }
  | { outcome: 'success'; result: unknown; calls: ToolCall[]; takesImages: boolean };

/** The open calls that are the pool's. `earlier` holds the ids of those that earlier runs made. */
function frontendCalls(
  agent: AbstractAgent,
  { event, pendingToolCallIds, input }: Finish & { outcome: 'success' },
  earlier: Set<string>,
): ToolCall[] {
  const open = openCalls(agent.messages);
  const pending = new Set(pendingToolCallIds);
  // The server's word is final, and lets the pool repair or refuse a name that it does not have.
  const isNamed = event.outcome?.type === 'success' && event.outcome.pendingToolCallIds?.length;
  if (isNamed) return open.filter(({ id }) => pending.has(id));

  const declared = new Set(input.tools.map(({ name }) => name));
  // The client counts only streamed calls as pending, but one may come in a snapshot alone.
  return open.filter(({ id, function: { name } }) => declared.has(name) && (pending.has(id) || !earlier.has(id)));
}

/** Rejects if the run fails. One that does not finish has its calls answered as cancelled, the server's own too. */
export async function step(agent: AbstractAgent, parameters: RunAgentParameters, stop: AbortController): Promise<Step> {
  const earlier = new Set(callsIn(agent.messages).map(({ id }) => id));
  let finish: Finish | undefined;
  let failure: unknown;
  let takesImages = false;
  const detach = (): void => void agent.detachActiveRun();
  const subscriber: AgentSubscriber = {
    onRunStartedEvent({ event }) {
      finish = undefined;
      // Servers declare a version from 1.0 on. Before it, a tool's result is text alone.
      takesImages = event.protocolVersion !== undefined;
      // A stop that came while the run was being set up found nothing to detach from.
      if (stop.signal.aborted) detach();
    },
    // A server that keeps the thread may send turns that this page has not seen. Their calls must not run again.
    onMessagesSnapshotEvent({ event: { messages } }) {
      const lastAsked = messages.findLastIndex(({ role }) => role === 'user');
      for (const { id } of callsIn(messages.slice(0, lastAsked + 1))) earlier.add(id);
    },
    onRunFinishedEvent: (finished) => void (finish = finished),
    // The client resolves a run that ends in this event.
    onRunErrorEvent: ({ event }) =>
      void (failure = new Error(`The agent's run failed: ${event.message}`, { cause: event })),
  };
  const onStop = (): void => {
    agent.abortRun();
    // `abortRun` does nothing in an agent that does not implement it.
    detach();
  };

  stop.signal.addEventListener('abort', onStop);
  try {
    // An `HttpAgent` adopts the controller, so that its `abortRun` stops the tools too.
    const withController = { ...parameters, abortController: stop };
    await agent.runAgent(withController, subscriber);
  } catch (error) {
    failure = error;
  } finally {
    stop.signal.removeEventListener('abort', onStop);
  }

  if (finish?.outcome === 'interrupt' && !failure) return { outcome: 'interrupted' };
  if (finish?.outcome === 'success' && !failure && !stop.signal.aborted) {
    return { outcome: 'success', result: finish.result, calls: frontendCalls(agent, finish, earlier), takesImages };
  }
  const cutOff = openCalls(agent.messages).filter(({ id }) => !earlier.has(id));
  abandon(agent, cutOff);
  if (stop.signal.aborted || finish?.outcome === 'cancelled') return { outcome: 'cancelled' };
  throw failure ?? new Error("The agent's stream ended before its run had finished");
}
