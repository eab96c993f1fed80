import { check, type Rule } from '../shared/options.js';
import type { Approval, CallInfo, Policy } from '../shared/call.js';

const APPROVAL: Rule = [
  "{ decision: 'approve' | 'reject' | 'defer' }",
  (value) => ['approve', 'reject', 'defer'].includes((value as Approval | undefined)?.decision as string),
];

interface Question {
  name: string;
  answer(approval: Approval): void;
}

/** Asks for approvals, and remembers the `always` answers of one pool. */
export class Approvals {
  readonly #always = new Map<string, Approval>();
  readonly #open = new Set<Question>();

  async ask(call: CallInfo, approve: Policy['approve'], signal: AbortSignal): Promise<Approval> {
    const { name } = call;
    const remembered = this.#always.get(name);
    if (remembered || !approve) return remembered ?? { decision: 'defer' };

    const dialog = new AbortController();
    return new Promise((resolve, reject) => {
      const withdraw = (): void => {
        if (this.#open.delete(question)) dialog.abort();
      };
      const question: Question = {
        name,
        answer(approval) {
          resolve(approval);
          withdraw();
        },
      };
      this.#open.add(question);
      signal.addEventListener('abort', withdraw);

      const consult = async (): Promise<void> => {
        const approval = await approve(call, { signal: dialog.signal });
        // An answer that is no longer wanted decides nothing, for this call or any other.
        if (!this.#open.delete(question)) return;
        check('the answer of approve', approval, APPROVAL);
        resolve(approval);
        if (approval.always !== true || approval.decision === 'defer') return;
        this.#always.set(name, { ...approval });
        for (const other of this.#open) if (other.name === name) other.answer(approval);
      };
      consult().catch((thrown: unknown) => {
        this.#open.delete(question);
        reject(thrown);
      });
    });
  }
}
