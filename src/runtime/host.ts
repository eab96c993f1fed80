import { describeThrown, severityOf } from '../shared/errors.js';
import { Invocation, type Surroundings } from './invocation.js';
import { failureOf, toAnswer } from '../shared/output.js';
import type { Checked, Job, Outcome, StopReason } from '../shared/protocol.js';
import { listIssues } from '../shared/schema.js';
import { cut, toJson, toPlain } from '../shared/text.js';
import type { Tool, Tools } from '../shared/tool.js';

/** Whether a message carries this value unchanged. */
function isPlain(value: unknown): boolean {
  if (Object(value) !== value || value instanceof Date) return typeof value !== 'symbol';
  const isData = [Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value));
  return isData && Object.values(value as object).every(isPlain);
}

function toChecked({ needsApproval }: Tool, args: unknown): Checked {
  const exact = isPlain(args);
  // Only a plain `false` waives approval, so a function that returns nonsense cannot.
  const waived = typeof needsApproval === 'function' ? needsApproval(args) === false : !needsApproval;
  return { args: exact ? args : toPlain(args), exact, needsApproval: !waived };
}

/** Runs jobs on tools. One lives in each worker, and one on the page for page tools. */
export class Host {
  readonly running = new Map<number, Invocation>();
  /** The call that ended last, whose loose ends may still be running. */
  last?: Invocation;
  readonly #tools: Map<string, Tool>;
  readonly #states = new Map<Tool, Promise<unknown>>();
  readonly #surroundings: Surroundings;

  constructor(tools: Tools, surroundings: Surroundings) {
    this.#tools = new Map(Object.entries(tools));
    this.#surroundings = surroundings;
  }

  /** Never rejects. */
  async run(job: Job, args: unknown = job.args): Promise<Outcome> {
    const { key } = job;
    const call = new Invocation(job, this.#surroundings);
    this.running.set(key, call);
    let outcome: Outcome;
    try {
      outcome = await this.#invoke(call, args);
    } catch (thrown) {
      const severity = call.signal.aborted && thrown === call.signal.reason ? 'aborted' : severityOf(thrown);
      outcome = { key, severity, error: { code: 'tool_error', ...describeThrown(thrown, job.maxOutputChars) } };
    }
    call.end();
    this.running.delete(key);
    this.last = call;
    if (call.signal.aborted) outcome.signalled = true;
    return outcome;
  }

  cancel(key: number, reason: StopReason, graceMs: number): void {
    const call = this.running.get(key) ?? this.last;
    if (call?.job.key === key) call.cancel(reason, graceMs);
  }

  async #invoke(call: Invocation, args: unknown): Promise<Outcome> {
    const { key, name, wants, json, maxOutputChars } = call.job;
    const tool = this.#tools.get(name);
    if (!tool) throw new Error(`This worker does not serve ${name}`);

    let state: unknown;
    if (tool.setup && wants !== 'check') {
      state = await this.#setUp(tool, call.signal);
      this.#surroundings.notify({ toolpool: 'set_up', key });
    }
    const context = call.begin(state);

    if (json) args = JSON.parse(json);
    if (tool.input && (json || wants === 'value')) {
      const validation = await tool.input['~standard'].validate(args);
      if (validation.issues) {
        const message = cut(listIssues(validation.issues), maxOutputChars);
        return { key, error: { code: 'invalid_arguments', message } };
      }
      args = validation.value;
      if (call.job.args && toJson(args) !== toJson(call.job.args)) {
        throw new Error('Its schema gave other arguments than those that were approved');
      }
    }
    if (wants === 'check') return { key, value: toChecked(tool, args) };

    call.signal.throwIfAborted();
    const value = await tool.run(args, context);
    if (call.signal.aborted) return { key };
    const code = failureOf(value);
    if (wants === 'value' && !code) return { key, value };
    const answer = toAnswer(value, maxOutputChars);
    return { key, value: answer, error: code && { code, message: answer.content } };
  }

  async #setUp(tool: Tool, signal: AbortSignal): Promise<unknown> {
    const state = this.#states.get(tool) ?? (async () => tool.setup!())();
    this.#states.set(tool, state);
    const forget = (): boolean => this.#states.get(tool) === state && this.#states.delete(tool);
    // On the page nothing kills a setup that hangs, so one that ran out of time is not waited for again.
    const forgetIfTimedOut = (): boolean => signal.reason.name === 'TimeoutError' && forget();
    signal.addEventListener('abort', forgetIfTimedOut);
    try {
      return await state;
    } catch (thrown) {
      forget();
      throw thrown;
    } finally {
      signal.removeEventListener('abort', forgetIfTimedOut);
    }
  }
}
