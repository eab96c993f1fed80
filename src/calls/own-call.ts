import { BatchError } from '../shared/batch-error.js';
import { CancelScope } from '../shared/cancel-scope.js';
import { toParcel } from '../shared/clone.js';
import { toCallError } from '../shared/errors.js';
import { inventId } from '../shared/ids.js';
import type { GivenInput } from '../shared/protocol.js';
import type { CallOptions } from '../shared/tool-pool.js';
import { CANCELLED } from '../shared/wording.js';
import { Call, overload, type CallContext, type Services } from './call.js';
import { noSuchTool } from './endings.js';
import { runCall, type Turn } from './run-call.js';
import { settingsFor, withoutPolicy } from './settings.js';

async function turnFor(call: Call, input: GivenInput): Promise<Turn> {
  const { catalog } = call.context.services;
  const { name } = call.identity;
  const mustLoad = !catalog.isComplete && !catalog.find(name) && !call.scope.isCancelled;
  const startError = mustLoad ? await call.scope.wait(catalog.load()) : undefined;
  if (call.scope.isCancelled) return { kind: 'refuse', error: CANCELLED };
  const tool = catalog.find(name);
  if (tool) return { kind: 'run', tool, ticket: call.join(tool), input };
  return { kind: 'refuse', error: noSuchTool(name, catalog.list(), startError) };
}

/** `pool.call`: a call that skips the policy, and gives the tool's value in place of a result. */
export async function ownCall(services: Services, name: string, args: unknown, options: CallOptions): Promise<unknown> {
  const { ledger, lifetime, defaults } = services;
  // Above the call's own scope, to tell an abort from `pool.cancel`.
  const abort = new CancelScope(lifetime, options.signal);
  const context: CallContext = {
    services,
    settings: withoutPolicy(settingsFor(defaults, options)),
    batch: ledger.nextBatch(),
    wants: 'value',
    onFault: (late, fault) => fault.source === 'cancelled_teardown' && late.reportLate(fault, abort.isCancelled),
  };
  const call = new Call(context, 0, { callId: inventId(), name }, new CancelScope(abort));
  call.args = { form: 'clone', value: args };
  const tooMany = overload(ledger);
  ledger.add(call, args);
  ledger.deliver();

  const marked = toParcel(args);
  const input: GivenInput = { form: 'value', value: args, transfer: options.transfer ?? marked.transfer };
  const result = await runCall(call, tooMany ? { kind: 'refuse', error: tooMany } : turnFor(call, input));
  abort.close();

  const { outcome } = call;
  if (outcome?.status === 'returned') return outcome.value;
  if (abort.isCancelled) throw new BatchError('AbortError', [result], abort.reason);
  throw toCallError(result.error!, outcome?.severity);
}
