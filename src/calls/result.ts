import type { ToolResult } from '../shared/call.js';
import { cut } from '../shared/text.js';
import { LANE_RESET } from '../shared/wording.js';
import type { Call } from './call.js';
import type { Ending } from './endings.js';

/** An ending, with all that names its call and says what was done to it. */
export function toResult(call: Call, ending: Ending, maxChars: number): ToolResult {
  const { callId, providerCallId, name } = call.identity;
  const note = call.ticket?.isAfterReset ? LANE_RESET : '';
  const names = providerCallId ? { callId, providerCallId, name } : { callId, name };
  const result: ToolResult = Object.assign(names, ending);
  result.content = cut(note + ending.content, maxChars);
  if (call.fingerprint) result.fingerprint = call.fingerprint.value;
  if (note) result.reset = true;
  if (call.repairs.length > 0) result.repairs = [...call.repairs];
  if (call.repairedJson) result.arguments ??= JSON.parse(call.repairedJson);
  return result;
}
