import type { Ticket } from '../pool/ticket.js';
import type { Approval } from '../shared/call.js';
import { isText } from '../shared/options.js';
import type { GivenInput, Input } from '../shared/protocol.js';
import type { Call } from './call.js';
import { draftDeferral, draftFailure, type Draft } from './draft.js';
import { refused } from './endings.js';
import { runJob } from './execute.js';
import { consult, infoOf, rejectionIn } from './hooks.js';

async function approvalOf(call: Call): Promise<Approval> {
  const { approve, preapproved } = call.context.settings;
  const { approvals } = call.context.services;
  const remembered = approvals.remembered(call.identity.name);
  if (remembered) return remembered;
  if (preapproved || !approve) return { decision: preapproved ? 'approve' : 'defer' };
  call.move({ phase: 'awaiting_approval' });
  return consult(call, refused('not_approved'), ({ signal }) => approvals.ask(infoOf(call), approve, signal));
}

/** Validation, approval and input guardrails. Gives what to send to the tool, or a draft if the call may not run. */
export async function admit(call: Call, ticket: Ticket, input: GivenInput): Promise<Input | Draft> {
  const { settings } = call.context;
  const guardrails = settings.inputGuardrails.length + settings.outputGuardrails.length;
  if (!(ticket.tool.needsApproval && settings.asksApproval) && guardrails === 0) return input;

  // Hooks judge the very arguments that the tool will get, and only the tool's schema can say what those are.
  call.move({ phase: 'checking' });
  const checked = await runJob(call, ticket, 'check', input);
  if (checked.status === 'failed') return draftFailure(call, checked);
  const { args, isExact, needsApproval } = checked.value;
  call.args = args;
  ticket.stepAside();

  if (needsApproval) {
    const { decision, message } = await approvalOf(call);
    // Nobody could resume a nested call.
    if (decision === 'defer' && !call.context.parent) return draftDeferral(call);
    if (decision !== 'approve') {
      return { ending: refused('not_approved', message), author: isText(message) ? 'application' : 'pool' };
    }
    call.move({ phase: 'checking' });
  }

  for (const guardrail of settings.inputGuardrails) {
    const message = await consult(call, refused('input_guardrail'), async (context) =>
      rejectionIn(await guardrail(infoOf(call), context)),
    );
    if (message !== undefined) return { ending: refused('input_guardrail', message), author: 'application' };
  }

  call.move({ phase: 'queued' });
  const mustRecheck = !isExact && args.form === 'json';
  return mustRecheck ? { form: 'recheck', given: input, judged: args.json } : { form: 'judged', args };
}
