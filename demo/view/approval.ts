import type { Approval, CallInfo } from 'toolpool';
import { addToChat } from './chat.js';
import { button, byId, element } from './dom.js';

const APPROVE: Approval = { decision: 'approve' };
const REJECT: Approval = { decision: 'reject', message: 'The user said no, so the call did not run.' };

/** The tools that run unasked. They are kept here because the pool's own `always` cannot be taken back. */
const always = new Set<string>();
/** The cards that wait for an answer, oldest first. */
const waiting = new Map<HTMLElement, { name: string; answer(outcome: string, approval: Approval): void }>();

function showAlways(): void {
  const undoButtons = [...always].map((name) => {
    const undo = (): void => {
      always.delete(name);
      showAlways();
      byId('prompt').focus();
    };
    return Object.assign(button('', undo, element('code', '', name), ' Undo'), {
      title: `Ask again before ${name} runs`,
    });
  });
  byId('always').replaceChildren(element('span', 'hint', 'Always approved:'), ...undoButtons);
  byId('always').hidden = !always.size;
}

function approveAlways(tool: string): void {
  always.add(tool);
  showAlways();
  for (const { name, answer } of waiting.values()) if (name === tool) answer('Always approved', APPROVE);
}

export function clearAlways(): void {
  always.clear();
  showAlways();
}

/** The pool's `approve` hook. Its signal aborts when the answer is no longer wanted, as after Stop. */
export async function askApproval(call: CallInfo, { signal }: { signal: AbortSignal }): Promise<Approval> {
  const { name } = call;
  if (always.has(name)) return APPROVE;
  let resolve: (approval: Approval) => void;
  const answered = new Promise<Approval>((settle) => (resolve = settle));
  const actions = element(
    'div',
    'actions',
    button('primary', () => answer('Approved', APPROVE), 'Approve'),
    button('', () => approveAlways(name), 'Always approve'),
    button('', () => answer('Rejected', REJECT), 'Reject'),
  );
  // An answered card shrinks, so the second click of a double click may land on the next one.
  actions.addEventListener('click', (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
  const shown = Object.entries(call.arguments).map(([field, value]) =>
    element('pre', '', `${field}: ${typeof value === 'string' ? value : JSON.stringify(value)}`),
  );
  const card = element('div', 'approval', element('b', '', `Allow ${name}?`), ...shown, actions);
  Object.assign(card, { role: 'group', ariaLabel: `Allow ${name}?`, tabIndex: -1 });

  function answer(outcome: string, approval: Approval): void {
    if (!waiting.delete(card)) return;
    const [next = byId('prompt')] = waiting.keys();
    if (card.contains(document.activeElement)) next.focus();
    card.classList.add('closed');
    actions.replaceWith(element('p', 'outcome', outcome));
    resolve(approval);
  }

  waiting.set(card, { name, answer });
  signal.addEventListener('abort', () => answer('No longer needed', REJECT));
  addToChat(card);
  // The focus goes to a card and never to a button: a key meant for something else must not approve.
  card.focus();
  return answered;
}
