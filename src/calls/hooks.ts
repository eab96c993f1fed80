// Calling the application's hooks, which may throw, return nonsense or never return.
import type { CallInfo, HookContext, Verdict } from '../shared/call.js';
import { INTERRUPTED } from '../shared/cancel-scope.js';
import { severityOf } from '../shared/errors.js';
import { check, type Rule } from '../shared/options.js';
import { unpack, type PackedArgs } from '../shared/protocol.js';
import { toPlain } from '../shared/text.js';
import type { Call, Fault } from './call.js';
import type { Ending } from './endings.js';

/** Unwinds a call whose hook threw. */
export class HookFailed {
  /** What the call ends as. It holds nothing that the hook was there to judge. */
  readonly ending: Ending;

  constructor(ending: Ending) {
    this.ending = ending;
  }
}

function copyOf(args: PackedArgs): unknown {
  if (args.form === 'json') return unpack(args);
  try {
    return unpack(args);
  } catch {
    // A page tool may give a nested call what cannot be cloned, such as a function. That is no fault of the hook's.
    return toPlain(args.value);
  }
}

/** A call as one hook sees it. Each gets its own copy of the arguments, so that what was approved is what runs. */
export function infoOf({ identity, args }: Call): CallInfo {
  return { ...identity, arguments: copyOf(args) as CallInfo['arguments'] };
}

/** Waits for a hook unless the call is cancelled. One that throws is a fault, and ends the call as `ifThrown`. */
export async function consult<Value>(
  call: Call,
  ifThrown: Ending,
  hook: (context: HookContext) => Value | Promise<Value>,
  source: Fault['source'] = 'direct',
): Promise<Value> {
  const { scope, context } = call;
  scope.throwIfCancelled();

  async function ask(): Promise<Value> {
    try {
      return await hook({ signal: scope.signal });
    } catch (cause) {
      const isLate = scope.isCancelled;
      const fault = {
        severity: severityOf(cause),
        cause,
        quotesTool: call.phase === 'reviewing',
      };
      context.onFault(call, { ...fault, source: isLate ? 'cancelled_teardown' : source });
      throw isLate ? INTERRUPTED : new HookFailed(ifThrown);
    }
  }
  return scope.wait(ask());
}

const VERDICT: Rule = [
  'nothing or { reject: message }',
  (verdict) => typeof (verdict as { reject?: unknown }).reject === 'string',
];

/** The message of a guardrail's rejection. Nonsense throws: it never allows. */
export function rejectionIn(verdict: Verdict): string | undefined {
  if (verdict === undefined || verdict === null) return undefined;
  check("a guardrail's verdict", verdict, VERDICT);
  return verdict.reject;
}
