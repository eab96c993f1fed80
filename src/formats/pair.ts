import { claimId } from '../shared/ids.js';
import { CANCELLED, DID_NOT_RUN } from '../shared/wording.js';
import type { ToolCall, ToolResult } from '../shared/call.js';
import { couldAnswer } from '../shared/names.js';
import { check, isText } from '../shared/options.js';

const answers = (result: ToolResult, call: ToolCall): boolean =>
  couldAnswer(result.name, call) && (!isText(call.id) || (result.providerCallId ?? result.callId) === call.id);

/**
 * Gives each call its result, in order. A call without one, as after Stop in mid-stream, is answered as cancelled.
 * `withdrawn` are the calls that a stream may have given first and then taken back. Their results are passed over.
 */
export function pair(calls: ToolCall[], results: readonly ToolResult[], withdrawn: ToolCall[] = []): ToolResult[] {
  check('results', results, ['an array', Array.isArray]);
  const pending = results.find(({ status }) => status === 'pending');
  if (pending) {
    throw new TypeError(
      `The call to ${pending.name} is pending approval. Resume it with run(calls, { previous }) first`,
    );
  }
  const taken = new Set(results.map(({ callId }) => callId));
  let next = 0;
  for (const call of withdrawn) if (results[next] && answers(results[next]!, call)) next++;
  const paired = calls.map((call): ToolResult => {
    if (results[next] && answers(results[next]!, call)) return results[next++]!;
    const content = CANCELLED.message + DID_NOT_RUN;
    return { callId: claimId(call.id, taken), name: call.name, status: 'cancelled', content, error: CANCELLED };
  });
  const stray = results[next];
  if (stray)
    throw new TypeError(`results[${next}] (${stray.name}, ${stray.callId}) answers no call of this reply, in order`);
  return paired;
}
