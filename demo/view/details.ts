import { statusOf, type CallRecord } from './activity.js';
import { byId, element } from './dom.js';

const code = (value: unknown): HTMLElement =>
  element('pre', '', typeof value === 'string' ? value : JSON.stringify(value, null, 2));

const hint = [...byId('details').children];

export function clearDetails(): void {
  byId('details').replaceChildren(...hint);
}

/** `sent` is the message that answered the call. It is `null` for the page's own call, which no model hears of. */
export function showDetails(call: CallRecord, sent: unknown): void {
  const { name, callId, providerCallId, result } = call;
  const status = [statusOf(call), result?.error?.code].filter(
    (part, index, all) => part && all.indexOf(part) === index,
  );
  const facts: [string, Node | string][] = [
    ['Tool', name],
    ['Status', status.join(': ')],
    ['callId', element('code', '', callId)],
    ['providerCallId', providerCallId ? element('code', '', providerCallId) : 'None was sent'],
    ['Arguments', code(call.arguments)],
  ];
  if (sent === null) {
    facts.push(['Sent to the model', 'Nothing. The page made this call itself, with pool.call.']);
  } else {
    facts.push(
      ['Result', result ? code(result.content) : 'None yet'],
      ['Sent to the model', sent ? code(sent) : 'Nothing yet'],
    );
  }
  byId('details').replaceChildren(
    element('dl', '', ...facts.flatMap(([term, fact]) => [element('dt', '', term), element('dd', '', fact)])),
  );
}
