import type { Ticket, TicketClient } from '../pool/ticket.js';
import { toError } from '../shared/errors.js';
import { NO_OUTPUT } from '../shared/output.js';
import type { Failed, Input, Returned, Returns } from '../shared/protocol.js';
import type { Call } from './call.js';
import { draftFailure, draftSuccess, type Draft } from './draft.js';
import { callService } from './service-call.js';
import { limitOf } from './settings.js';

/** A parent gets its child's whole value, so guardrails must see the whole text. */
export const textLimitOf = ({ context }: Call): number => (context.parent ? Infinity : context.settings.maxOutputChars);

/** Runs one job of a call where its tool lives, under the call's limits. */
export function runJob<Kind extends Exclude<keyof Returns, 'setup'>>(
  call: Call,
  ticket: Ticket,
  kind: Kind,
  input: Input,
): Promise<Returned<Returns[Kind]> | Failed> {
  const { settings, services, onFault } = call.context;
  const { key, callId, name } = call.identity;
  const client: TicketClient = {
    key,
    graceMs: limitOf(settings, ticket.tool, 'cancelGraceMs'),
    onRepair: (repaired) => call.noteRepair(repaired),
  };
  if (kind !== 'check') {
    client.onSetUp = () => call.move({ phase: 'setting_up' });
    client.onStart = (worker) => {
      call.move({ phase: 'running', worker });
      // The page has nothing else to do while the job is on its way.
      call.fingerprint?.prepare();
    };
    client.onProgress = (value) => call.noteProgress(value);
    client.onCall = (question) => services.callChild(call, question);
    client.onService = (question) => callService(call, question);
    client.onLateFailure = ({ error, severity }) => {
      if (error.code !== 'tool_error') return;
      const cause = toError(error, severity);
      onFault(call, { source: 'cancelled_teardown', severity, cause, quotesTool: true });
    };
  }
  const timeoutMs = limitOf(settings, ticket.tool, 'timeoutMs');
  const request = { kind, name, callId, input, app: settings.app, timeoutMs, maxOutputChars: textLimitOf(call) };
  return ticket.run(request, client);
}

/** Runs the tool, after `admit` and before `review`. A value is made into text only if a model or a guardrail will read it. */
export async function execute(call: Call, ticket: Ticket, input: Input): Promise<Draft> {
  const { wants, settings } = call.context;
  if (wants === 'answer') {
    const outcome = await runJob(call, ticket, 'answer', input);
    return outcome.status === 'failed' ? draftFailure(call, outcome) : draftSuccess(call, outcome.value, undefined);
  }
  if (wants === 'json' || settings.outputGuardrails.length > 0) {
    const outcome = await runJob(call, ticket, wants === 'json' ? 'json' : 'shown', input);
    if (outcome.status === 'failed') return draftFailure(call, outcome);
    return draftSuccess(call, outcome.value.answer, outcome.value.value);
  }
  const outcome = await runJob(call, ticket, 'value', input);
  if (outcome.status === 'failed') return draftFailure(call, outcome);
  return draftSuccess(call, { content: NO_OUTPUT }, outcome.value, outcome.transfer);
}
