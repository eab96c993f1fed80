// One ready-made tool's use of another's `Service`. It has a ticket like a nested call, but is no call: nobody sees it.
import type { PlacedTool } from '../pool/line.js';
import { Ticket } from '../pool/ticket.js';
import { CancelScope, INTERRUPTED } from '../shared/cancel-scope.js';
import {
  failure,
  returned,
  type Failed,
  type Request,
  type Returned,
  type ServiceQuestion,
} from '../shared/protocol.js';
import { CANCELLED } from '../shared/wording.js';
import type { Call } from './call.js';
import { deadlock, startFailed } from './endings.js';
import { limitOf } from './settings.js';

/** The call's own timeout is for the model's work, and may be far too short for this. */
const SERVICE_TIMEOUT_MS = 60_000;

async function runService(call: Call, question: ServiceQuestion, scope: CancelScope): Promise<Returned | Failed> {
  const { services, settings } = call.context;
  const { catalog, lanes, dispatcher } = services;
  const parent = call.ticket!;
  const find = (): PlacedTool | undefined => catalog.all().find(({ service }) => service === question.name);
  const startError = catalog.isComplete || find() ? undefined : await scope.wait(catalog.load());
  scope.throwIfCancelled();
  const tool = find();
  if (!tool) return startError ? failure(startFailed(startError)) : returned(undefined);

  const line = lanes.lineFor(tool);
  if (parent.nesting.holdsUp(line)) return failure(deadlock(`The ${tool.service}`, tool.lane));
  const request: Request<'service'> = {
    kind: 'service',
    name: tool.name,
    callId: call.identity.callId,
    input: { form: 'value', value: question.request, transfer: [] },
    app: settings.app,
    timeoutMs: SERVICE_TIMEOUT_MS,
    maxOutputChars: settings.maxOutputChars,
  };
  const client = { key: call.identity.key, graceMs: limitOf(settings, tool, 'cancelGraceMs'), principal: parent.task };
  const ticket = new Ticket({ tool, line, scope, parent, mayPass: !settings.asksApproval, onChange: dispatcher.wake });
  return ticket.run(request, client).finally(() => ticket.leave());
}

/** The call's clock stands still meanwhile. */
export async function callService(call: Call, question: ServiceQuestion): Promise<Returned | Failed> {
  const family = call.ensureFamily();
  const scope = new CancelScope(family.scope);
  const { countdown } = call.ticket!.task!;
  countdown.pause();
  const outcome = runService(call, question, scope).catch((thrown: unknown) => {
    if (thrown === INTERRUPTED) return failure(CANCELLED);
    throw thrown;
  });
  try {
    return await family.track(outcome);
  } finally {
    scope.close();
    countdown.resume();
  }
}
