import type { ToolError } from '../shared/errors.js';
import { isText } from '../shared/options.js';
import { parseArguments, type Arguments } from './arguments.js';
import { fingerprint, FINGERPRINT_PREFIX } from '../shared/ids.js';
import type { ToolCall, ToolResult } from '../shared/call.js';

/** A call once read, before it has a place in a batch. */
export interface Intake extends Omit<Arguments, 'canonical'> {
  name: string;
  providerCallId?: string;
  fingerprint?: string;
}

export const INCOMPLETE: ToolError = {
  code: 'incomplete_call',
  message: 'The call was cut off. Send it again, shorter if you can.',
};

export function readCall(given: ToolCall | null | undefined): Intake {
  const call: Partial<ToolCall> & { call_id?: unknown; input?: unknown; args?: unknown } = given ?? {};
  const name = typeof call.name === 'string' ? call.name : '';
  const { json, value, canonical, problem } = parseArguments(call.arguments);
  const intake: Intake = { name, json, value, problem, fingerprint: fingerprint(`${name}\n${canonical}`) };
  if (isText(call.id)) intake.providerCallId = call.id;
  // A provider's own call passes for a `ToolCall`. One from OpenAI Responses would run under its item's id, and one
  // from Anthropic or Gemini without its arguments.
  if (call.call_id || (!call.arguments && (call.input || call.args))) {
    intake.problem = { code: 'invalid_arguments', message: "Read the reply with a format's calls()." };
  }
  if (call.incomplete) intake.problem = INCOMPLETE;
  return intake;
}

function mismatch(call: Intake, saved: ToolResult, earlierIds: Set<string>): string | undefined {
  const isResult =
    isText(saved?.callId) &&
    typeof saved.content === 'string' &&
    /^(ok|error|timeout|cancelled|rejected|pending)$/.test(saved.status) &&
    saved.fingerprint?.startsWith?.(FINGERPRINT_PREFIX);
  if (!isResult) return `is not a whole result with a ${FINGERPRINT_PREFIX} fingerprint`;
  if (earlierIds.has(saved.callId)) return `repeats the callId ${saved.callId}`;
  earlierIds.add(saved.callId);
  for (const field of ['name', 'providerCallId'] as const) {
    if ((saved[field] ?? undefined) !== call[field]) return `has ${field} ${saved[field]}, its call ${call[field]}`;
  }
  if (saved.fingerprint !== call.fingerprint) return `is for other arguments to ${call.name}`;
}

/** Throws unless each saved result belongs to the call at its position. */
export function checkPrevious(calls: Intake[], previous: readonly ToolResult[]): void {
  if (previous.length !== calls.length) {
    throw new TypeError(`previous has ${previous.length} results for ${calls.length} calls`);
  }
  const ids = new Set<string>();
  calls.forEach((call, index) => {
    const problem = mismatch(call, previous[index]!, ids);
    if (problem) throw new TypeError(`previous[${index}] ${problem}`);
  });
}
