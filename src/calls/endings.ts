// How a call can end, and what the model is told of each.
import type { ToolResult } from '../shared/call.js';
import type { ToolError } from '../shared/errors.js';
import { isText } from '../shared/options.js';
import type { Answer } from '../shared/protocol.js';
import { cut } from '../shared/text.js';
import { CANCELLED, DID_NOT_RUN, MAY_HAVE_HAD_EFFECTS } from '../shared/wording.js';

/** A result without the fields that name its call. */
export type Ending = Omit<ToolResult, 'callId' | 'providerCallId' | 'name' | 'fingerprint'>;

/** How far a call got: all that the model needs in order to judge a retry. */
export type Reach = 'not_run' | 'harmless' | 'effects';

export type Refusal = 'not_approved' | 'input_guardrail' | 'output_guardrail';

const REACH_TEXT: Record<Reach, string> = {
  not_run: DID_NOT_RUN,
  harmless: '',
  effects: MAY_HAVE_HAD_EFFECTS,
};

const REFUSAL_TEXT: Record<Refusal, string> = {
  not_approved: 'The call was not approved, and did not run.',
  input_guardrail: 'A guardrail blocked the call, and it did not run.',
  output_guardrail: 'The call ran, but a guardrail withheld its output.',
};

export function answered({ content, images, data, files }: Answer): Ending {
  const ending: Ending = { status: 'ok', content };
  if (images) ending.images = images;
  if (data !== undefined) ending.data = JSON.parse(data);
  // Saved results are JSON, in which a file would be an empty object.
  if (files) ending.files = Object.defineProperty(files, 'toJSON', { value: () => undefined });
  return ending;
}

export function failed(error: ToolError, reach: Reach): Ending {
  const { code, message } = error;
  let content = message;
  if (code === 'tool_error') content = `The tool failed: ${message}`;
  else if (/^(worker|timeout|cancelled)/.test(code)) content = message.replace(/\.?$/, '.') + REACH_TEXT[reach];
  const status = code === 'timeout' || code === 'cancelled' ? code : 'error';
  return { status, content, error: { ...error } };
}

/** For a call whose changes were committed, and whose output no guardrail has passed. */
export const TOOK_EFFECT: Ending = {
  status: 'ok',
  content: 'The call took effect, but was stopped before its output could be checked.',
};

export const STATE_AT_RISK = " This tool's in-memory state may have been lost: if so, its next result will say.";

export function refused(code: Refusal, given?: unknown): Ending {
  const message = isText(given) ? given : REFUSAL_TEXT[code];
  return { status: 'rejected', content: message, error: { code, message } };
}

/** A failure without its text, which a hook has not passed and may have been meant to hide. */
export function withheld({ status, error }: Ending): Ending {
  const message = 'The call did not succeed.';
  return { status, content: message, error: { code: error?.code ?? 'tool_error', message } };
}

/** For a batch that did not finish. A pending result could not be sent, so it counts as cancelled. */
export function withoutPending(result: ToolResult): ToolResult {
  const { arguments: _arguments, ...rest } = result;
  return result.status === 'pending' ? { ...rest, ...failed(CANCELLED, 'not_run') } : result;
}

export const startFailed = ({ message }: Error): ToolError => ({ code: 'worker_start_failed', message });

/** `startError` is that of a script which could not say what it serves, and so may be the one that has the tool. */
export function noSuchTool(name: string, known: { name: string }[], startError?: Error): ToolError {
  if (startError) return startFailed(startError);
  const names = known.map((tool) => tool.name).join(', ') || 'none';
  return { code: 'unknown_tool', message: `There is no tool named "${cut(name, 100)}". The tools are: ${names}.` };
}

/** For a nested call whose lane can never come free. */
export function deadlock(who: string, lane: string | undefined): ToolError {
  const message = `${who} would wait for ever: its lane, ${lane}, is held by a call that waits for this one.`;
  return { code: 'tool_error', message };
}
