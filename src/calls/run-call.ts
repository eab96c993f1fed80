// The life of a call, from top to bottom: wait for its turn, admit, execute, review.
import type { Ticket } from '../pool/ticket.js';
import type { ToolResult } from '../shared/call.js';
import { INTERRUPTED } from '../shared/cancel-scope.js';
import { toError, type ToolError } from '../shared/errors.js';
import type { GivenInput, ToolSpec } from '../shared/protocol.js';
import { CANCELLED } from '../shared/wording.js';
import { admit } from './admit.js';
import type { Call } from './call.js';
import { draftDeferral, draftRefusal, type Draft } from './draft.js';
import { failed, withheld, type Ending } from './endings.js';
import { execute } from './execute.js';
import { HookFailed } from './hooks.js';
import { toResult } from './result.js';
import { needsReview, review } from './review.js';
import { limitOf } from './settings.js';

/** Calls of one batch that run one after another. Once one is deferred, those behind it are too. */
export interface Chain {
  isDeferred: boolean;
}

/** The go-ahead for a call, or the reason why it gets none. */
export type Turn =
  | { kind: 'run'; tool: ToolSpec; ticket: Ticket; input: GivenInput; chain?: Chain }
  | { kind: 'refuse'; error: ToolError; tool?: ToolSpec };

/** Gives the call its one result, however it ends. */
export async function runCall(call: Call, turn: Turn | Promise<Turn>): Promise<ToolResult> {
  let draft: Draft | undefined;
  let ending: Ending;
  try {
    draft = await attempt(call, await turn);
    ending = needsReview(call, draft) ? await review(call, draft) : draft.ending;
    call.scope.throwIfCancelled();
  } catch (thrown) {
    if (thrown instanceof HookFailed) ending = thrown.ending;
    else if (thrown === INTERRUPTED) ending = draft?.ifCutShort ?? failed(CANCELLED, call.reach);
    else throw thrown;
  }
  if (ending === draft?.ending) call.outcome = draft.outcome;
  return finish(call, ending);
}

/** For a call that the model sent twice. It does not run, and ends as the first did. */
export async function repeatCall(call: Call, original: Promise<ToolResult>): Promise<ToolResult> {
  const ending = await call.scope.wait(original).then(
    ({ callId: _callId, ...rest }) => rest,
    () => failed(CANCELLED, 'not_run'),
  );
  return finish(call, ending);
}

/** The part of a call's life in which it has a place in line. */
async function attempt(call: Call, turn: Turn): Promise<Draft> {
  try {
    call.scope.throwIfCancelled();
    const draft = turn.kind === 'run' ? await admitAndExecute(call, turn) : draftRefusal(turn.error);
    // A sibling's escalation stops the tool without cancelling the scope, in case the tool has already finished.
    if (draft.ending.status === 'cancelled') throw INTERRUPTED;
    return escalateIfDue(call, turn.tool, draft);
  } finally {
    call.family?.scope.cancel();
    // Only now, so that a failure has stopped its queued siblings before one of them can take its place.
    call.ticket?.leave();
  }
}

async function admitAndExecute(call: Call, { ticket, input, chain }: Turn & { kind: 'run' }): Promise<Draft> {
  // In a lane, whether a call ahead is deferred is known only once those calls are through.
  if (ticket.tool.lane && chain?.isDeferred === false) await ticket.acquire();
  if (chain?.isDeferred) return draftDeferral(call);

  const admitted = await admit(call, ticket, input);
  if (!('ending' in admitted)) return execute(call, ticket, admitted);
  if (chain) chain.isDeferred = admitted.ending.status === 'pending';
  return admitted;
}

/** Tells the batch of a failure that ends it. Such a call stays a failure even if its review is cut short. */
function escalateIfDue(call: Call, tool: ToolSpec | undefined, draft: Draft): Draft {
  if (draft.outcome?.status !== 'failed' || call.scope.isCancelled) return draft;
  const { error, severity } = draft.outcome;
  if (severity !== 'fatal' && !limitOf(call.context.settings, tool, 'failFast')) return draft;
  const cause = toError(error, severity);
  call.context.onFault(call, { source: 'direct', severity, cause, quotesTool: true });
  return { ...draft, ifCutShort: needsReview(call, draft) ? withheld(draft.ending) : draft.ending };
}

async function finish(call: Call, ending: Ending): Promise<ToolResult> {
  call.scope.close();
  if (call.family) await call.family.end();
  if (call.fingerprint?.ready) await call.fingerprint.ready;
  const result = toResult(call, ending, call.context.settings.maxOutputChars);
  call.move({ phase: 'done', result });
  return result;
}
