import type { ToolError } from '../shared/errors.js';
import { failure, unpack, type Answer, type Failed, type Returned } from '../shared/protocol.js';
import { toPlain } from '../shared/text.js';
import type { Call } from './call.js';
import { answered, failed, STATE_AT_RISK, TOOK_EFFECT, type Ending } from './endings.js';

/** How a call ends, unless its review changes that. */
export interface Draft {
  ending: Ending;
  /** Whose words it holds. `formatError` may reword the pool's and the tool's, and guardrails must pass the tool's. */
  author: 'tool' | 'pool' | 'application';
  /** What it was made from, unless a hook decided it. */
  outcome?: Returned | Failed;
  /** What it ends as if it is cancelled from here on, where that is not simply `cancelled`. */
  ifCutShort?: Ending;
}

/** These quote what the tool's own code, its schema or its script said. */
const QUOTING: ToolError['code'][] = ['tool_error', 'invalid_arguments', 'worker_start_failed'];

export function draftSuccess(call: Call, answer: Answer, value: unknown, transfer?: Transferable[]): Draft {
  const draft: Draft = { ending: answered(answer), outcome: { status: 'returned', value, transfer }, author: 'tool' };
  // Its changes are final, so a cancel comes too late to make it anything but a success.
  const isGuarded = call.context.settings.outputGuardrails.length > 0;
  if (call.hasCommitted) draft.ifCutShort = isGuarded ? TOOK_EFFECT : draft.ending;
  return draft;
}

export function draftFailure(call: Call, outcome: Failed): Draft {
  const { error, answer } = outcome;
  const ending = { ...(answer && answered(answer)), ...failed(error, call.reach) };
  if (error.code === 'timeout' && !answer && call.ticket?.risksState) ending.content += STATE_AT_RISK;
  return { ending, outcome, author: answer || QUOTING.includes(error.code) ? 'tool' : 'pool' };
}

/** For a call that never got as far as its tool. */
export function draftRefusal(error: ToolError): Draft {
  const author = error.code === 'worker_start_failed' ? 'tool' : 'pool';
  return { ending: failed(error, 'not_run'), outcome: failure(error), author };
}

export function draftDeferral({ args }: Call): Draft {
  const shown = args.form === 'json' ? unpack(args) : toPlain(args.value);
  return { ending: { status: 'pending', content: '', arguments: shown }, author: 'application' };
}
