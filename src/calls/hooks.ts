import { isText } from '../shared/options.js';
import type { Approvals } from './approvals.js';
import { firstRejection } from './guardrails.js';
import { refused, type Ending, type Refusal } from './results.js';
import type { CallInfo, Policy, ToolResult } from '../shared/call.js';

/** One round of hooks over one call. */
export class Hooks {
  /** What the call ends as if the hook now running throws. */
  stage: Refusal = 'not_approved';
  /** Or else, the failure that `formatError` is describing. */
  formatting?: Ending;
  readonly #controller = new AbortController();
  readonly #policy: Policy;
  readonly #call: CallInfo;

  constructor(policy: Policy, call: CallInfo) {
    this.#policy = policy;
    this.#call = call;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  withdraw(): void {
    // Abort listeners are the application's code, which must not run in the middle of a cancel.
    queueMicrotask(() => this.#controller.abort());
  }

  /** Approval, then input guardrails. Gives nothing if the call may run. */
  async admit(approvals: Approvals | undefined): Promise<Ending | 'defer' | undefined> {
    const { signal } = this;
    await Promise.resolve();
    signal.throwIfAborted();
    const approval = await approvals?.ask(this.#copy(), this.#policy.approve, signal);
    if (approval?.decision === 'defer') return 'defer';
    if (approval?.decision === 'reject') {
      const ending = refused('not_approved', approval.message);
      return isText(approval.message) ? ending : this.format(ending);
    }
    this.stage = 'input_guardrail';
    const guardrails = this.#policy.guardrails?.input;
    const message = await firstRejection(guardrails, (guardrail) => guardrail(this.#copy(), { signal }), signal);
    if (message !== undefined) return refused('input_guardrail', message);
  }

  async format(ending: Ending): Promise<Ending> {
    const { signal } = this;
    this.formatting = ending;
    await Promise.resolve();
    signal.throwIfAborted();
    const text = ending.error && (await this.#policy.formatError?.({ ...ending.error }, this.#copy(), { signal }));
    this.formatting = undefined;
    return isText(text) ? { ...ending, content: text } : ending;
  }

  /** Gives nothing if the result may go out. */
  async guard(result: ToolResult): Promise<Ending | undefined> {
    const { signal } = this;
    this.stage = 'output_guardrail';
    const guardrails = this.#policy.guardrails?.output;
    const message = await firstRejection(
      guardrails,
      (guardrail) => guardrail(this.#copy(), result, { signal }),
      signal,
    );
    if (message !== undefined) return refused('output_guardrail', message);
  }

  /** Each hook gets its own, so that what was approved is what runs. */
  #copy(): CallInfo {
    return structuredClone(this.#call);
  }
}
