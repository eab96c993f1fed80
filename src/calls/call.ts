import type { Dispatcher } from '../pool/dispatcher.js';
import type { Ticket } from '../pool/ticket.js';
import type { Failure } from '../shared/batch-error.js';
import type { CallIdentity } from '../shared/call.js';
import type { CancelScope } from '../shared/cancel-scope.js';
import { describeThrown, type ToolError } from '../shared/errors.js';
import type { PackedArgs, Repaired } from '../shared/protocol.js';
import type { Approvals } from './approvals.js';
import type { Reach } from './endings.js';
import type { Entry, Ledger, Phase, Step } from './ledger.js';
import type { Settings } from './settings.js';

const MAX_WAITING = 10_000;

/** What all the calls of one pool use. */
export interface Services {
  dispatcher: Dispatcher;
  ledger: Ledger;
  approvals: Approvals;
  /** Cancelled when the pool is disposed. */
  lifetime: CancelScope;
}

/** Something that went wrong in a call, and may end its batch. */
export interface Fault extends Omit<Failure, 'index'> {
  cause: unknown;
  /** Whether its text may hold the tool's own, as that of a hook which was shown the output may. */
  quotesTool: boolean;
}

/** What the calls of one `run`, or the one of a `call`, have in common. */
export interface CallContext {
  services: Services;
  settings: Settings;
  batch: number;
  /** Decides what comes of a fault. */
  onFault(call: Call, fault: Fault): void;
}

/** The error for one more call, if too many are waiting already. */
export function overload({ counts }: Ledger): ToolError | undefined {
  if (counts.queued + counts.deciding < MAX_WAITING) return undefined;
  return { code: 'limit_exceeded', message: `Over ${MAX_WAITING} calls are waiting. Call again later.` };
}

/** What is known of a call that has no result yet. What happens to it is in `run-call.ts`. */
export class Call implements Entry {
  readonly context: CallContext;
  readonly identity: CallIdentity;
  readonly index: number;
  readonly scope: CancelScope;
  phase: Phase = 'queued';
  /** Its place in line, once it has one. */
  ticket?: Ticket;
  /** What hooks are shown: the arguments as sent, then as repaired, then as validated. */
  args: PackedArgs = { form: 'json', json: '{}' };
  /** What its result says of repairs. */
  readonly repairs: string[] = [];
  repairedJson?: string;

  constructor(context: CallContext, index: number, names: Omit<CallIdentity, 'key'>, scope: CancelScope) {
    this.context = context;
    this.identity = { key: context.services.ledger.nextKey(), ...names };
    this.index = index;
    this.scope = scope;
  }

  get batch(): number {
    return this.context.batch;
  }

  get reach(): Reach {
    const kind = this.ticket?.task?.job.kind;
    if (kind === undefined || kind === 'check') return 'not_run';
    return this.ticket!.tool.readOnly ? 'harmless' : 'effects';
  }

  get hasCommitted(): boolean {
    return !!this.ticket?.task?.hasCommitted;
  }

  /** The model's name for the tool may not be the tool's own. */
  rename(name: string): void {
    if (name === this.identity.name) return;
    this.repairs.push(`Read the name ${JSON.stringify(this.identity.name)} as ${name}.`);
    this.identity.name = name;
  }

  noteRepair({ notes, json }: Repaired): void {
    this.repairs.push(...notes);
    this.repairedJson = json;
    this.args = { form: 'json', json };
  }

  move(step: Step): void {
    this.context.services.ledger.move(this, step);
  }

  /** A sibling has failed. A running tool gets `ms` to stop, and keeps its outcome if it has one by then. */
  drain(ms: number): void {
    if (this.phase === 'running') this.ticket?.task?.drain(ms);
    else this.scope.cancel();
  }

  /** For a fault that comes too late to change anything. Being stopped makes tools throw, so most are no news. */
  reportLate({ cause, severity }: Fault, afterAbort: boolean): void {
    if (severity === 'aborted' || (afterAbort && severity !== 'fatal')) return;
    const error = describeThrown(cause, this.context.settings.maxOutputChars);
    this.context.services.ledger.tell(this, { type: 'background_error', severity, error });
  }
}
