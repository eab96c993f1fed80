import { withResolvers } from '../shared/async.js';
import { BatchError } from '../shared/batch-error.js';
import type { RunOptions, ToolCall, ToolResult } from '../shared/call.js';
import { CancelScope, INTERRUPTED } from '../shared/cancel-scope.js';
import { describeThrown } from '../shared/errors.js';
import { cut } from '../shared/text.js';
import { arbitrate } from './arbitration.js';
import type { Call, Fault, CallContext, Services } from './call.js';
import { withoutPending } from './endings.js';
import { checkPrevious, readCall, type Intake } from './intake.js';
import { Lineup, type Member } from './lineup.js';
import { settingsFor } from './settings.js';
import { untilCancelled } from './until-cancelled.js';

/** After an escalation: for running siblings to stop, and for hooks to review the failure itself. */
const DRAIN_MS = 250;
/** And then for hooks to review what siblings had already returned. */
const REVIEW_MS = 100;

/** Reasons for which a batch cancels its own scope. Any other is an abort's. */
const ESCALATED = Symbol('escalated');
const STREAM_BROKE = Symbol('stream broke');

/** One `run`: takes its calls in, settles once for all of them, and decides which failure ends it. */
export class Batch {
  readonly #context: CallContext;
  readonly #previous: RunOptions['previous'];
  /** Cancelling this cancels every call. */
  readonly #scope: CancelScope;
  /** Lasts until the batch takes and starts no more calls, which an escalation also brings about. */
  readonly #accepting: CancelScope;
  readonly #lineup: Lineup;
  readonly #faults: (Fault & { index: number })[] = [];
  /** Set by an escalation: the call that failed first, and the calls that get `DRAIN_MS` to end. */
  #draining?: { failed: Call; members: Member[] };
  #streamError: unknown;

  constructor(services: Services, options: RunOptions) {
    const { signal, previous } = options;
    const settings = settingsFor(services.defaults, options);
    const batch = services.ledger.nextBatch();
    this.#context = {
      services,
      settings,
      batch,
      wants: 'answer',
      onFault: (call, fault) => this.#onFault(call, fault),
    };
    this.#previous = previous;
    this.#scope = new CancelScope(services.lifetime, signal);
    this.#accepting = new CancelScope(this.#scope);
    this.#lineup = new Lineup(this.#context, this.#scope);
  }

  async run(calls: Iterable<ToolCall> | AsyncIterable<ToolCall>): Promise<ToolResult[]> {
    try {
      const taking = Symbol.iterator in calls ? this.#takeAll([...calls].map(readCall)) : this.#takeStream(calls);
      await Promise.all([taking, this.#lineup.giveTurns(this.#accepting)]);
      const results = await this.#accepting.wait(Promise.all(this.#lineup.results));
      this.#accepting.throwIfCancelled();
      return results;
    } catch (thrown) {
      throw thrown === INTERRUPTED ? await this.#windDown() : thrown;
    } finally {
      this.#scope.close();
    }
  }

  async #takeAll(intakes: Intake[]): Promise<void> {
    if (this.#previous) {
      for (const { fingerprint } of intakes) if (fingerprint.ready) await this.#accepting.wait(fingerprint.ready);
      checkPrevious(intakes, this.#previous);
    }
    intakes.forEach((intake, index) => this.#lineup.add(intake, this.#previous?.[index]));
    this.#lineup.complete();
    // At once, so that a tracer sees `queued` in the caller's context.
    this.#context.services.ledger.deliver();
  }

  async #takeStream(stream: AsyncIterable<ToolCall>): Promise<void> {
    // Saved results are checked before anything runs, which takes every call.
    const held: Intake[] = [];
    try {
      for await (const call of untilCancelled(stream, this.#accepting)) {
        this.#accepting.throwIfCancelled();
        if (this.#previous) held.push(readCall(call));
        else this.#lineup.add(readCall(call));
      }
    } catch (cause) {
      this.#streamError = cause;
      if (this.#accepting.isOpen) this.#scope.cancel(STREAM_BROKE);
    }
    this.#accepting.throwIfCancelled();
    await this.#takeAll(held);
  }

  get #wasAborted(): boolean {
    const { isCancelled, reason } = this.#scope;
    return isCancelled && reason !== ESCALATED && reason !== STREAM_BROKE;
  }

  #onFault(call: Call, fault: Fault): void {
    // What a call throws on being stopped competes with an escalation under way, but starts one only if it is fatal.
    const isEscalation = fault.source !== 'cancelled_teardown' || fault.severity === 'fatal';
    const competes = isEscalation || (this.#faults.length > 0 && fault.severity !== 'aborted');
    if (!competes || !this.#scope.isOpen) return call.reportLate(fault, this.#wasAborted);
    this.#faults.push({ ...fault, index: call.index });
    if (this.#accepting.cancel()) this.#stopSiblingsOf(call);
  }

  #stopSiblingsOf(failed: Call): void {
    const members = this.#lineup.members.filter(({ call }) => call === failed || call.phase !== 'reviewing');
    this.#draining = { failed, members };
    for (const { call } of members) if (call !== failed) call.drain(DRAIN_MS);
  }

  /** Sees to it that every call has a result, and gives the error to reject with. */
  async #windDown(): Promise<BatchError> {
    const { members, results } = this.#lineup;
    if (this.#draining) {
      await this.#waitFor(this.#draining.members, DRAIN_MS);
      this.#draining.failed.scope.cancel();
      await this.#waitFor(members, REVIEW_MS);
      this.#scope.cancel(ESCALATED);
    }
    // A resumed batch may be stopped before it has added a call. Its saved results are then all there is.
    const known = results.length > 0 ? await Promise.all(results) : (this.#previous ?? []);
    const final = known.map(withoutPending);
    if (this.#wasAborted) return new BatchError('AbortError', final, this.#scope.reason);
    if (this.#scope.reason === STREAM_BROKE) return new BatchError('BatchError', final, this.#streamError);
    return this.#escalationError(final);
  }

  /** An abort ends this wait too, since it gives every call its result. */
  async #waitFor(members: Member[], ms: number): Promise<void> {
    const waited = withResolvers<unknown>();
    const disarm = this.#context.services.dispatcher.clock.after(ms, () => waited.resolve(undefined));
    void Promise.all(members.map(({ result }) => result)).then(waited.resolve);
    await waited.promise;
    disarm();
  }

  #escalationError(results: ToolResult[]): BatchError {
    const { cause, quotesTool, ...failure } = arbitrate(this.#faults);
    const { name, content } = results[failure.index]!;
    // A framework may show the message to a model, so it says no more than the hooks have let the result say.
    const { outputGuardrails, formatError } = this.#context.settings;
    const isReviewed = quotesTool && (outputGuardrails.length > 0 || !!formatError);
    const what = isReviewed ? cut(content, 1_000) : describeThrown(cause, 1_000).message;
    return new BatchError('BatchError', results, cause, failure, `${cut(name, 100)}: ${what}`);
  }
}
