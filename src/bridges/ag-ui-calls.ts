// Runs the calls that an AG-UI run left to the frontend, as one batch.
import type { AbstractAgent, Message, ToolCall } from '@ag-ui/client';
import { BatchError } from '../shared/batch-error.js';
import type { ToolCall as PoolCall, ToolResult } from '../shared/call.js';
import { followBatch } from '../shared/follow-batch.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { NO_APPROVAL } from '../shared/wording.js';
import { addAnswers, PROGRESS, replaceMessages, type Answer } from './ag-ui-history.js';

const NO_IMAGES =
  '\n[The images were left out: the server does not declare AG-UI 1.0, which tool results need for them.]';

const toCall = ({ id, function: called }: ToolCall): PoolCall => ({
  id,
  name: called.name,
  arguments: called.arguments,
});

function toAnswer(result: ToolResult, takesImages: boolean): Answer {
  if (result.status === 'pending') return { ...result, status: 'rejected', content: NO_APPROVAL };
  if (result.images && !takesImages) return { ...result, images: undefined, content: result.content + NO_IMAGES };
  return result;
}

/** Shows each running call's latest progress as an activity message, which the client never sends to the server. */
function showProgress(pool: AnyPool, agent: AbstractAgent, calls: ToolCall[]): () => void {
  return followBatch(pool, toCall(calls[0]!), (event) => {
    if (event.type !== 'progress') return;
    const toolCallId = calls[event.index]!.id;
    const content = { toolCallId, name: event.name, progress: event.value };
    const activity: Message = { id: `${PROGRESS}:${toolCallId}`, role: 'activity', activityType: PROGRESS, content };
    const position = agent.messages.findLastIndex(({ id }) => id === activity.id);
    replaceMessages(agent, position < 0 ? [...agent.messages, activity] : agent.messages.with(position, activity));
  });
}

/** Answers every call in the agent's messages, however the batch ends. It rejects as `pool.run` does. */
export async function answerCalls(
  pool: AnyPool,
  agent: AbstractAgent,
  calls: ToolCall[],
  { signal, takesImages }: { signal: AbortSignal; takesImages: boolean },
): Promise<void> {
  const stopShowing = showProgress(pool, agent, calls);
  let results: ToolResult[] = [];
  try {
    results = await pool.run(calls.map(toCall), { signal });
  } catch (error) {
    if (error instanceof BatchError) results = error.results;
    throw error;
  } finally {
    stopShowing();
    addAnswers(agent, new Map(results.map((result, index) => [calls[index]!.id, toAnswer(result, takesImages)])));
  }
}
