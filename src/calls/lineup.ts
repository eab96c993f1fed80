import type { PlacedTool } from '../pool/line.js';
import { withResolvers, type Resolvers } from '../shared/async.js';
import type { ToolResult } from '../shared/call.js';
import { CancelScope } from '../shared/cancel-scope.js';
import type { ToolError } from '../shared/errors.js';
import { claimId } from '../shared/ids.js';
import type { ToolSpec } from '../shared/protocol.js';
import { CANCELLED } from '../shared/wording.js';
import { Call, overload, type CallContext } from './call.js';
import { startFailed } from './endings.js';
import { problemOf, type Intake } from './intake.js';
import { Originals } from './originals.js';
import { repeatCall, runCall, type Chain, type Turn } from './run-call.js';
import { toolFor } from './tool-name.js';

/** A call that the batch really runs: neither answered in an earlier run, nor a repeat. */
export interface Member {
  call: Call;
  intake: Intake;
  turn: Resolvers<Turn>;
  hasTurn: boolean;
  result: Promise<ToolResult>;
}

/** The calls of one batch: gives each its id, and its turn in order. */
export class Lineup {
  /** One for each call that was added, in order. */
  readonly results: Promise<ToolResult>[] = [];
  readonly members: Member[] = [];
  readonly #context: CallContext;
  readonly #scope: CancelScope;
  readonly #ids = new Set<string>();
  readonly #originals = new Originals();
  readonly #chains = new Map<string, Chain>();
  #isComplete = false;
  /** Wakes `giveTurns` when a stream has more to say. */
  #news?: Resolvers<void>;

  constructor(context: CallContext, scope: CancelScope) {
    this.#context = context;
    this.#scope = scope;
  }

  /** `saved` is the call's result from an earlier run. */
  add(intake: Intake, saved?: ToolResult): void {
    const callId = claimId(saved?.callId ?? intake.providerCallId, this.#ids);
    const mayRun = !problemOf(intake, this.#context.settings.repair);
    const original = mayRun ? this.#originals.match(intake, this.results.length) : undefined;
    let result: Promise<ToolResult>;
    if (saved && saved.status !== 'pending') {
      result = Promise.resolve(saved);
    } else if (original === undefined) {
      result = this.#addMember(intake, callId);
    } else {
      // Not under the batch's scope: when that is cancelled, the original's result says what became of both.
      result = repeatCall(this.#enter(intake, callId, new CancelScope()), this.results[original]!);
    }
    this.results.push(result);
    this.#news?.resolve();
  }

  /** No more calls will come. */
  complete(): void {
    this.#isComplete = true;
    this.#news?.resolve();
  }

  /** Lets the calls go, in order, for as long as `accepting` lasts. It yields only where a call must wait. */
  async giveTurns(accepting: CancelScope): Promise<void> {
    const { settings, services } = this.#context;
    const { catalog } = services;
    // A failed start fails the calls that had come by then. A stream's later ones try again.
    let load: { error?: Error; calls: number } = { calls: 0 };
    for (let index = 0; ; index++) {
      while (index === this.members.length && !this.#isComplete) await accepting.wait(this.#nextNews());
      const member = this.members[index];
      if (!member) return;
      const { name, given } = member.intake;
      accepting.throwIfCancelled();

      if (settings.sequential && index > 0) await accepting.wait(whenOver(this.members[index - 1]!));
      if (!catalog.isComplete && (!catalog.find(name) || given.namespace) && index >= load.calls) {
        load = { error: await accepting.wait(catalog.load()), calls: this.members.length };
      }
      // The model may yet be cut off or stopped, so a call with effects waits for the end of its reply.
      while (!this.#isComplete && !this.#isReadOnly(member)) await accepting.wait(this.#nextNews());

      accepting.throwIfCancelled();
      if (!member.hasTurn) giveTurn(member, this.#turnFor(member, catalog.isComplete ? undefined : load.error));
    }
  }

  #enter(
    { name, providerCallId, text, value, problem, fingerprint }: Intake,
    callId: string,
    scope: CancelScope,
  ): Call {
    const names = providerCallId ? { callId, providerCallId, name } : { callId, name };
    const call = new Call(this.#context, this.results.length, names, scope);
    call.fingerprint = fingerprint;
    if (!problem) call.args = { form: 'json', json: text };
    this.#context.services.ledger.add(call, value);
    return call;
  }

  #addMember(intake: Intake, callId: string): Promise<ToolResult> {
    const { ledger, catalog } = this.#context.services;
    const tooMany = overload(ledger);
    const call = this.#enter(intake, callId, new CancelScope(this.#scope));
    const turn = withResolvers<Turn>();
    const member = { call, intake, turn, hasTurn: false, result: runCall(call, turn.promise) };
    this.members.push(member);
    call.scope.onCancel(() => giveTurn(member, { kind: 'refuse', error: CANCELLED }));
    if (tooMany) giveTurn(member, { kind: 'refuse', error: tooMany, tool: catalog.find(intake.name) });
    return member.result;
  }

  #toolFor({ intake }: Member): PlacedTool | ToolError {
    const { services, settings } = this.#context;
    return toolFor(intake, services.catalog, settings.repair);
  }

  #isReadOnly(member: Member): boolean {
    const found = this.#toolFor(member);
    return 'readOnly' in found && found.readOnly;
  }

  #turnFor(member: Member, startError: Error | undefined): Turn {
    const { settings } = this.#context;
    const found = this.#toolFor(member);
    const problem = problemOf(member.intake, settings.repair);
    if ('code' in found) {
      // A wrong name is the first thing to tell the model, unless the call was cut off or too big to read.
      if (problem && problem.code !== 'invalid_arguments') return { kind: 'refuse', error: problem };
      return { kind: 'refuse', error: startError ? startFailed(startError) : found };
    }
    member.call.rename(found.name);
    if (problem) return { kind: 'refuse', error: problem, tool: found };
    const { text, given } = member.intake;
    const source = typeof given.arguments === 'string' ? 'text' : 'object';
    const input = { form: 'text', text, source, repair: settings.repair } as const;
    return { kind: 'run', tool: found, ticket: member.call.join(found), input, chain: this.#chainOf(found) };
  }

  #chainOf({ lane }: ToolSpec): Chain | undefined {
    // Under `sequential` the whole batch is one chain, under a name that no lane can have.
    const name = this.#context.settings.sequential ? '' : lane;
    if (name === undefined) return undefined;
    if (!this.#chains.has(name)) this.#chains.set(name, { isDeferred: false });
    return this.#chains.get(name)!;
  }

  #nextNews(): Promise<void> {
    this.#news = withResolvers();
    return this.#news.promise;
  }
}

function giveTurn(member: Member, turn: Turn): void {
  member.hasTurn = true;
  member.turn.resolve(turn);
}

/** Resolves when the call has its result, and its tool is no longer running. */
async function whenOver({ call, result }: Member): Promise<void> {
  await result;
  await call.ticket?.task?.ended;
}
