import type { Approval, CallInfo, Policy } from '../shared/call.js';
import { check, type Rule } from '../shared/options.js';

export const APPROVAL: Rule = [
  "{ decision: 'approve' | 'reject' | 'defer' }",
  (value) => ['approve', 'reject', 'defer'].includes((value as Approval | undefined)?.decision as string),
];

interface Question {
  name: string;
  /** Tells the hook, if there is one, that its answer is no longer wanted. */
  dialog: AbortController;
  resolve(approval: Approval): void;
}

/** Asks for approvals, and remembers the `always` answers of one pool or scope. */
export class Approvals {
  readonly #always = new Map<string, Approval>();
  /** By the call's key. */
  readonly #open = new Map<number, Question>();

  remembered(name: string): Approval | undefined {
    return this.#always.get(name);
  }

  /** Waits for the hook or for `decide`, whichever answers first. */
  ask(call: CallInfo, approve: NonNullable<Policy['approve']>, signal: AbortSignal): Promise<Approval> {
    const { key, name } = call;
    return new Promise((resolve, reject) => {
      const dialog = new AbortController();
      this.#open.set(key, { name, dialog, resolve });
      signal.addEventListener('abort', () => this.#open.delete(key) && dialog.abort());
      if (approve === 'wait') return;

      const consult = async (): Promise<void> => {
        const approval = await approve(call, { signal: dialog.signal });
        // An answer that is no longer wanted decides nothing, for this call or any other.
        if (!this.#open.has(key)) return;
        check('the answer of approve', approval, APPROVAL);
        this.#answer(key, approval);
      };
      consult().catch((thrown: unknown) => {
        this.#open.delete(key);
        reject(thrown);
      });
    });
  }

  /** False if the call is not waiting for an answer. */
  decide(key: number, approval: Approval): boolean {
    const question = this.#open.get(key);
    if (!question) return false;
    this.#answer(key, approval);
    question.dialog.abort();
    return true;
  }

  /** Forgets the `always` answers for removed tools, so that a later tool with the same name is asked about anew. */
  forgetUnless(exists: (name: string) => boolean): void {
    for (const name of this.#always.keys()) if (!exists(name)) this.#always.delete(name);
  }

  #answer(key: number, approval: Approval): void {
    const { name, resolve } = this.#open.get(key)!;
    this.#open.delete(key);
    resolve({ ...approval });
    if (approval.always !== true || approval.decision === 'defer') return;
    this.#always.set(name, { ...approval });
    for (const [other, question] of this.#open) {
      if (question.name === name) this.decide(other, { ...approval, always: false });
    }
  }
}
