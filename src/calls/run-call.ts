// The life of a model's call, from top to bottom: wait for its turn, admit, execute, review.
import type { Ticket } from '../pool/ticket.js';
import type { ToolResult } from '../shared/call.js';
import { INTERRUPTED } from '../shared/cancel-scope.js';
import { toError, type ToolError } from '../shared/errors.js';
import type { ToolSpec } from '../shared/protocol.js';
import { cut } from '../shared/text.js';
import { CANCELLED, LANE_RESET } from '../shared/wording.js';
import { admit } from './admit.js';
import type { Call } from './call.js';
import { draftAnswer, draftDeferral, draftFailure, draftRefusal, type Draft } from './draft.js';
import { failed, withheld, type Ending } from './endings.js';
import { execute } from './execute.js';
import { HookFailed } from './hooks.js';
import type { Intake } from './intake.js';
import { needsReview, review } from './review.js';

/** Calls of one batch that run one after another. Once one is deferred, those behind it are too. */
export interface Chain {
  isDeferred: boolean;
}

/** What a batch has for a call once its turn has come. */
export type Turn =
  { kind: 'run'; tool: ToolSpec; ticket: Ticket; chain: Chain } | { kind: 'refuse'; error: ToolError; tool?: ToolSpec };

/** Gives the call its one result, however it ends. */
export async function runCall(call: Call, intake: Intake, turn: Promise<Turn>): Promise<ToolResult> {
  let draft: Draft | undefined;
  let ending: Ending;
  try {
    draft = await attempt(call, intake, await turn);
    if (needsReview(call, draft)) {
      call.move({ phase: 'reviewing' });
      await intake.fingerprint.ready;
      ending = await review(call, draft, (shown) => toResult(call, intake, shown));
    } else {
      ending = draft.ending;
    }
    call.scope.throwIfCancelled();
  } catch (thrown) {
    if (thrown instanceof HookFailed) ending = thrown.ending;
    else if (thrown === INTERRUPTED) ending = draft?.ifCutShort ?? failed(CANCELLED, call.reach);
    else throw thrown;
  }
  return finish(call, intake, ending);
}

/** For a call that the model sent twice. It does not run, and ends as the first did. */
export async function repeatCall(call: Call, intake: Intake, original: Promise<ToolResult>): Promise<ToolResult> {
  const ending = await call.scope.wait(original).then(
    ({ callId: _callId, ...rest }) => rest,
    () => failed(CANCELLED, 'not_run'),
  );
  return finish(call, intake, ending);
}

/** The part of a call's life in which it has a place in line. */
async function attempt(call: Call, intake: Intake, turn: Turn): Promise<Draft> {
  if (turn.kind === 'run') call.ticket = turn.ticket;
  try {
    call.scope.throwIfCancelled();
    const draft = turn.kind === 'run' ? await admitAndExecute(call, intake, turn) : draftRefusal(turn.error);
    // A sibling's escalation stops the tool without cancelling the scope, in case the tool has already finished.
    if (draft.ending.status === 'cancelled') throw INTERRUPTED;
    if (draft.failure) call.scope.throwIfCancelled();
    return escalateIfDue(call, turn.tool, draft);
  } finally {
    // Only now, so that a failure has stopped its queued siblings before one of them can take its place.
    call.ticket?.leave();
  }
}

async function admitAndExecute(call: Call, intake: Intake, { ticket, chain }: Turn & { kind: 'run' }): Promise<Draft> {
  // In a lane, whether a call ahead is deferred is known only once those calls are through.
  if (ticket.tool.lane && !chain.isDeferred) await ticket.acquire();
  if (chain.isDeferred) return draftDeferral(call);

  const source = typeof intake.given.arguments === 'string' ? 'text' : 'object';
  const { repair } = call.context.settings;
  const admitted = await admit(call, ticket, { form: 'text', text: intake.text, source, repair });
  if ('ending' in admitted) {
    chain.isDeferred = admitted.ending.status === 'pending';
    return admitted;
  }

  const outcome = await execute(call, ticket, 'answer', admitted);
  return outcome.status === 'failed' ? draftFailure(call, outcome) : draftAnswer(call, outcome.value);
}

/** Tells the batch of a failure that ends it. Such a call stays a failure even if its review is cut short. */
function escalateIfDue(call: Call, tool: ToolSpec | undefined, draft: Draft): Draft {
  if (!draft.failure) return draft;
  const { error, severity } = draft.failure;
  if (severity !== 'fatal' && !call.context.settings.of(tool, 'failFast')) return draft;
  call.context.onFault(call, { source: 'direct', severity, cause: toError(error, severity), quotesTool: true });
  return { ...draft, ifCutShort: needsReview(call, draft) ? withheld(draft.ending) : draft.ending };
}

async function finish(call: Call, intake: Intake, ending: Ending): Promise<ToolResult> {
  call.scope.close();
  if (intake.fingerprint.ready) await intake.fingerprint.ready;
  const result = toResult(call, intake, ending);
  call.move({ phase: 'done', result });
  return result;
}

function toResult(call: Call, { fingerprint }: Intake, ending: Ending): ToolResult {
  const { key: _key, ...names } = call.identity;
  const note = call.ticket?.isAfterReset ? LANE_RESET : '';
  const content = cut(note + ending.content, call.context.settings.maxOutputChars);
  const result: ToolResult = { ...names, ...ending, content, fingerprint: fingerprint.value };
  if (note) result.reset = true;
  if (call.repairs.length > 0) result.repairs = [...call.repairs];
  if (call.repairedJson) result.arguments ??= JSON.parse(call.repairedJson);
  return result;
}
