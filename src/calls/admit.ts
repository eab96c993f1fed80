import type { Ticket } from '../pool/ticket.js';
import { isText } from '../shared/options.js';
import type { Input, PackedArgs } from '../shared/protocol.js';
import type { Call } from './call.js';
import { draftDeferral, draftFailure, type Draft } from './draft.js';
import { refused } from './endings.js';
import { execute } from './execute.js';
import { consult, infoOf, rejectionIn } from './hooks.js';

/** A call that may run: what to send to the tool, and what to show to later hooks. */
export interface Admitted {
  input: Input;
  args: PackedArgs;
}

/** The step before the tool: validation, approval and input guardrails. Gives a draft if the call may not run. */
export async function admit(call: Call, ticket: Ticket, text: string): Promise<Admitted | Draft> {
  const { settings, services } = call.context;
  const input: Input = { form: 'text', text };
  const unchecked: PackedArgs = { form: 'json', json: text };
  if (!ticket.tool.needsApproval && settings.inputGuardrails.length + settings.outputGuardrails.length === 0) {
    return { input, args: unchecked };
  }

  // Hooks judge the very arguments that the tool will get, and only the tool's schema can say what those are.
  call.move({ phase: 'checking' });
  const checked = await execute(call, ticket, 'check', input);
  if (checked.status === 'failed') return draftFailure(call, checked, unchecked);
  const { args, isExact, needsApproval } = checked.value;
  ticket.stepAside();

  if (needsApproval) {
    call.move({ phase: 'awaiting_approval' });
    const { decision, message } = await consult(call, refused('not_approved'), ({ signal }) =>
      services.approvals.ask(infoOf(call, args), settings.approve, signal),
    );
    if (decision === 'defer') return draftDeferral(args);
    if (decision === 'reject') {
      return { ending: refused('not_approved', message), args, author: isText(message) ? 'application' : 'pool' };
    }
    call.move({ phase: 'checking' });
  }

  for (const guardrail of settings.inputGuardrails) {
    const message = await consult(call, refused('input_guardrail'), async (context) =>
      rejectionIn(await guardrail(infoOf(call, args), context)),
    );
    if (message !== undefined) return { ending: refused('input_guardrail', message), args, author: 'application' };
  }

  call.move({ phase: 'queued' });
  const mustRecheck = !isExact && args.form === 'json';
  return { args, input: mustRecheck ? { form: 'recheck', text, judged: args.json } : { form: 'judged', args } };
}
