import { BatchError } from '../shared/batch-error.js';
import type { ToolResult } from '../shared/call.js';
import { CancelScope, INTERRUPTED } from '../shared/cancel-scope.js';
import { toParcel } from '../shared/clone.js';
import { toError, type ToolError } from '../shared/errors.js';
import { claimId } from '../shared/ids.js';
import { NO_OUTPUT } from '../shared/output.js';
import { failure, type Failed, type Input, type Returned } from '../shared/protocol.js';
import type { CallOptions } from '../shared/tool-pool.js';
import { CANCELLED } from '../shared/wording.js';
import { Call, overload, type Fault, type Services } from './call.js';
import { failed, noSuchTool, startFailed } from './endings.js';
import { execute } from './execute.js';
import type { Settings } from './settings.js';

const ERROR_NAMES: Partial<Record<ToolError['code'], string>> = { timeout: 'TimeoutError', cancelled: 'AbortError' };

async function attempt(call: Call, input: Input): Promise<Returned | Failed> {
  const { dispatcher } = call.context.services;
  const { catalog } = dispatcher;
  const { name } = call.identity;
  try {
    call.scope.throwIfCancelled();
    const startError = catalog.isComplete || catalog.find(name) ? undefined : await call.scope.wait(dispatcher.load());
    const tool = catalog.find(name);
    if (!tool) return failure(startError ? startFailed(startError) : noSuchTool(name, catalog.list()));
    call.ticket = dispatcher.join(tool, call.scope, { mayPass: true });
    const outcome = await execute(call, call.ticket, 'value', input);
    if (!call.hasCommitted) call.scope.throwIfCancelled();
    return outcome;
  } catch (thrown) {
    if (thrown !== INTERRUPTED) throw thrown;
    return failure(CANCELLED);
  } finally {
    call.scope.close();
    call.ticket?.leave();
  }
}

/** `pool.call`: a call with no policy and no text, so only the step that executes it. */
export async function ownCall(
  services: Services,
  settings: Settings,
  { name, args, signal, transfer }: CallOptions & { name: string; args: unknown },
): Promise<unknown> {
  const { ledger, lifetime } = services;
  // Above the call's own scope, to tell an abort from `pool.cancel`.
  const abort = new CancelScope(lifetime, signal);
  const onFault = (late: Call, fault: Fault): void => late.reportLate(fault, abort.isCancelled);
  const names = { callId: claimId(undefined, new Set()), name };
  const call = new Call({ services, settings, batch: ledger.nextBatch(), onFault }, 0, names, new CancelScope(abort));
  const tooMany = overload(ledger);
  ledger.add(call, args);
  ledger.deliver();

  const parcel = toParcel(args);
  const input: Input = { form: 'value', value: args, transfer: transfer ?? parcel.transfer };
  const outcome = tooMany ? failure(tooMany) : await attempt(call, input);
  abort.close();

  const ending = outcome.status === 'failed' ? failed(outcome.error, call.reach) : { status: 'ok', content: NO_OUTPUT };
  const result = { ...names, ...ending } as ToolResult;
  call.move({ phase: 'done', result });
  if (outcome.status === 'returned') return outcome.value;
  if (abort.isCancelled) throw new BatchError('AbortError', [result], abort.reason);
  throw toError({ name: ERROR_NAMES[outcome.error.code] ?? 'Error', ...outcome.error }, outcome.severity);
}
