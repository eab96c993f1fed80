import type { Catalog } from '../pool/catalog.js';
import type { Dispatcher } from '../pool/dispatcher.js';
import type { Lanes } from '../pool/lanes.js';
import type { PlacedTool } from '../pool/line.js';
import { Ticket } from '../pool/ticket.js';
import type { Failure } from '../shared/batch-error.js';
import type { CallIdentity } from '../shared/call.js';
import type { CancelScope } from '../shared/cancel-scope.js';
import { describeThrown, type ToolError } from '../shared/errors.js';
import type { CallQuestion, Failed, PackedArgs, Repaired, Returned } from '../shared/protocol.js';
import type { Approvals } from './approvals.js';
import type { Reach } from './endings.js';
import { Family } from './family.js';
import type { Fingerprint } from './fingerprint.js';
import type { Entry, Ledger, Phase, Step } from './ledger.js';
import type { Defaults, Settings } from './settings.js';

const MAX_WAITING = 10_000;

/** What all the calls of one pool, or of one scope, use. */
export interface Services {
  /** The scope's name. A pool has none. */
  name?: string;
  defaults: Defaults;
  dispatcher: Dispatcher;
  catalog: Catalog;
  lanes: Lanes;
  ledger: Ledger<Call>;
  approvals: Approvals;
  /** Cancelled when the pool or scope is disposed. */
  lifetime: CancelScope;
  /** Runs a call that a running tool makes. */
  callChild(parent: Call, question: CallQuestion): Promise<Returned | Failed>;
}

/** Something that went wrong in a call, and may end its batch. */
export interface Fault extends Omit<Failure, 'index'> {
  cause: unknown;
  /** Whether its text may hold a tool's own, as that of a hook which was shown the output may. */
  quotesTool: boolean;
}

/** What the calls of one `run` have in common, or what a call that is made alone has to itself. */
export interface CallContext {
  services: Services;
  settings: Settings;
  batch: number;
  /** What the caller gets: text for a model, the value that the tool returned, or for a model's code its JSON. */
  wants: 'answer' | 'value' | 'json';
  /** For a nested call. */
  parent?: Call;
  /** Decides what comes of a fault. */
  onFault(call: Call, fault: Fault): void;
}

/** The error for one more call, if too many are waiting already. */
export function overload({ root: { counts } }: Ledger<Call>): ToolError | undefined {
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
  /** A model's call has one. */
  fingerprint?: Fingerprint;
  /** Its place in line, once it has one. */
  ticket?: Ticket;
  /** What hooks are shown: the arguments as sent, then as repaired, then as validated. */
  args: PackedArgs = { form: 'json', json: '{}' };
  /** What its result says of repairs. */
  readonly repairs: string[] = [];
  repairedJson?: string;
  /** The latest value that its tool has reported. */
  progress?: { value: unknown };
  /** Its nested calls, once it has made one. */
  family?: Family;
  /** The tool's own outcome, if the call ended as that. */
  outcome?: Returned | Failed;
  #resumeAncestors?: () => void;

  constructor(context: CallContext, index: number, names: Omit<CallIdentity, 'key'>, scope: CancelScope) {
    const { services, parent } = context;
    this.context = context;
    this.identity = { key: services.ledger.nextKey(), ...names };
    if (parent) this.identity.parent = parent.identity.key;
    if (services.name !== undefined) this.identity.scope = services.name;
    this.index = index;
    this.scope = scope;
  }

  get batch(): number {
    return this.context.batch;
  }

  get reach(): Reach {
    const kind = this.ticket?.task?.job.kind;
    if (kind === undefined || kind === 'check') return 'not_run';
    const { readOnly, isDurable } = this.ticket!.tool;
    // A durable tool has no effects but those that it commits, and those of the tools that it calls.
    return readOnly || (isDurable && !this.hasCommitted && !this.family) ? 'harmless' : 'effects';
  }

  get hasCommitted(): boolean {
    return !!this.ticket?.task?.hasCommitted;
  }

  /** Takes its place in the tool's line. `runCall` leaves it. */
  join(tool: PlacedTool): Ticket {
    const { services, settings, parent } = this.context;
    const line = services.lanes.lineFor(tool);
    const mayPass = !settings.asksApproval;
    const onChange = services.dispatcher.wake;
    return (this.ticket = new Ticket({ tool, line, scope: this.scope, parent: parent?.ticket, mayPass, onChange }));
  }

  ensureFamily(): Family {
    return (this.family ??= new Family(this.scope));
  }

  /** The model's name for the tool may not be the tool's own. */
  rename(name: string): void {
    if (name === this.identity.name) return;
    this.repairs.push(`Read the name ${JSON.stringify(this.identity.name)} as ${name}.`);
    this.identity.name = name;
    this.context.services.ledger.touch(this);
  }

  noteRepair({ notes, json }: Repaired): void {
    this.repairs.push(...notes);
    this.repairedJson = json;
    this.args = { form: 'json', json };
    this.context.services.ledger.touch(this);
  }

  noteProgress(value: unknown): void {
    const { ledger } = this.context.services;
    this.progress = { value };
    ledger.touch(this);
    ledger.tell(this, { type: 'progress', value });
  }

  move(step: Step): void {
    this.context.services.ledger.move(this, step);
    this.#resumeAncestors?.();
    this.#resumeAncestors = this.#waitsForPerson ? this.ticket?.nesting.pauseAncestors() : undefined;
  }

  /** A sibling has failed. A running tool gets `ms` to stop, and keeps its outcome if it has one by then. */
  drain(ms: number): void {
    if (this.phase === 'running') this.ticket?.task?.drain(ms);
    else this.scope.cancel();
    this.family?.scope.cancel();
  }

  /** For a fault that comes too late to change anything. Being stopped makes tools throw, so most are no news. */
  reportLate({ cause, severity }: Fault, afterAbort: boolean): void {
    if (severity === 'aborted' || (afterAbort && severity !== 'fatal')) return;
    const error = describeThrown(cause, this.context.settings.maxOutputChars);
    this.context.services.ledger.tell(this, { type: 'background_error', severity, error });
  }

  /**
   * Whether it waits for approval, or runs a tool that turned its own timeout off, as one that asks the user does. A
   * tool that only inherits `Infinity` from its pool does not count, since it may be stuck in a loop.
   */
  get #waitsForPerson(): boolean {
    if (this.phase !== 'running') return this.phase === 'awaiting_approval';
    return (this.context.settings.beforeTool.timeoutMs ?? this.ticket?.tool.timeoutMs) === Infinity;
  }
}
