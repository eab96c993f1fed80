import type { Approval, CallInfo } from 'toolpool';
import { addToChat } from './chat.js';
import { button, byId, element } from './dom.js';

const CHOICES: [label: string, outcome: string, Approval][] = [
  ['Approve', 'Approved', { decision: 'approve' }],
  ['Always approve', 'Always approved', { decision: 'approve', always: true }],
  ['Reject', 'Rejected', { decision: 'reject', message: 'The user said no, so the call did not run.' }],
];

/** The pool's `approve` hook. Its signal aborts when the answer is no longer wanted, as after Stop. */
export function askApproval(call: CallInfo, { signal }: { signal: AbortSignal }): Promise<Approval> {
  const actions = element('div', 'actions');
  const shown = Object.entries(call.arguments).map(([name, value]) =>
    element('pre', '', `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`),
  );
  const card = element('div', 'approval', element('b', '', `Allow ${call.name}?`), ...shown, actions);
  Object.assign(card, { role: 'group', ariaLabel: `Allow ${call.name}?`, tabIndex: -1 });

  function close(outcome: string): void {
    if (card.contains(document.activeElement)) byId('stop').focus({ preventScroll: true });
    card.classList.add('closed');
    actions.replaceWith(element('p', 'outcome', outcome));
  }

  return new Promise((resolve) => {
    for (const [label, outcome, approval] of CHOICES) {
      const choose = (): void => {
        close(outcome);
        resolve(approval);
      };
      actions.append(button(label === 'Approve' ? 'primary' : '', choose, label));
    }
    signal.addEventListener('abort', () => close('No longer needed'));
    addToChat(card);
    // The card, not a button: a key meant for something else must not approve.
    card.focus();
  });
}
