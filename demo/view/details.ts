import { statusOf, type CallRecord } from './activity.js';
import { byId, element } from './dom.js';

/** A long one scrolls, so the keyboard must be able to reach it. */
function code(value: unknown): HTMLElement {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return Object.assign(element('pre', '', text), { tabIndex: 0 });
}

const hint = [...byId('details').children];

export function clearDetails(): void {
  byId('details').replaceChildren(...hint);
}

/** `sent` is the message that answered the call. It is `null` for a call of the page's or of a tool's, which no model hears of. */
export function showDetails(call: CallRecord, sent: unknown): void {
  const { name, callId, providerCallId, parent, result } = call;
  const status = [statusOf(call), result?.error?.code].filter(
    (part, index, all) => part && all.indexOf(part) === index,
  );
  const facts: [string, Node | string][] = [
    ['Tool', name],
    ['Status', status.join(': ')],
    ['callId', element('code', '', callId)],
    parent
      ? ['Called by', parent.name]
      : ['providerCallId', providerCallId ? element('code', '', providerCallId) : 'None was sent'],
    ['Arguments', code(call.arguments)],
  ];
  if (sent === null && !parent) {
    facts.push(['Sent to the model', 'Nothing. The page made this call itself, with pool.call.']);
  } else {
    const nothing = parent ? `Nothing. The value went to ${parent.name}.` : 'Nothing yet';
    facts.push(
      ['Result', result ? code(result.content) : 'None yet'],
      ['Sent to the model', sent ? code(sent) : nothing],
    );
  }
  byId('details').replaceChildren(
    element('dl', '', ...facts.flatMap(([term, fact]) => [element('dt', '', term), element('dd', '', fact)])),
  );
}
