import type { ToolCall, ToolResult } from '../shared/call.js';
import type { ToolError } from '../shared/errors.js';
import { couldAnswer } from '../shared/names.js';
import { isText } from '../shared/options.js';
import { parseArguments, type Arguments } from './arguments.js';
import { Fingerprint, FINGERPRINT_PREFIX } from './fingerprint.js';

/** A model's call once it is read, before it has a place in a batch. */
export interface Intake extends Arguments {
  name: string;
  providerCallId?: string;
  fingerprint: Fingerprint;
  /** The call as it was given. A stream may yet mark it as `incomplete`. */
  given: Partial<ToolCall>;
}

const INCOMPLETE: ToolError = {
  code: 'incomplete_call',
  message: 'The call was cut off. Send it again, shorter if you can.',
};
const NOT_READ: ToolError = { code: 'invalid_arguments', message: "Read the reply with a format's calls()." };

export function readCall(call: ToolCall | null | undefined): Intake {
  const given: Partial<ToolCall> & { call_id?: unknown; input?: unknown; args?: unknown } = call ?? {};
  const name = typeof given.name === 'string' ? given.name : '';
  const args = parseArguments(given.arguments);
  // A provider's own call passes for a `ToolCall`. One from OpenAI Responses would run under its item's id, and one
  // from Anthropic or Gemini without its arguments.
  const isRaw = given.call_id || (!given.arguments && (given.input || given.args));
  return {
    name,
    text: args.text,
    value: args.value,
    problem: isRaw ? NOT_READ : args.problem,
    providerCallId: isText(given.id) ? given.id : undefined,
    fingerprint: new Fingerprint(name, args),
    given,
  };
}

/** What keeps the call from running, whichever tool it is for. Text that is not JSON is left to `repair`. */
export function problemOf({ given, problem, text }: Intake, repair: boolean): ToolError | undefined {
  if (given.incomplete) return INCOMPLETE;
  const isRepairable = repair && problem?.code === 'invalid_arguments' && problem !== NOT_READ && text !== '';
  return isRepairable ? undefined : problem;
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
  const { name, providerCallId } = call;
  const isForCall = isText(saved.name) && couldAnswer(saved.name, { name, namespace: call.given.namespace });
  if (saved.name !== name && !isForCall) return `has name ${saved.name}, its call ${name}`;
  if ((saved.providerCallId ?? undefined) !== providerCallId) {
    return `has providerCallId ${saved.providerCallId}, its call ${providerCallId}`;
  }
  if (saved.fingerprint !== call.fingerprint.value) return `is for other arguments to ${call.name}`;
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
