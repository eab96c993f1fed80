import { button, byId, element } from './dom.js';

const log = byId('log');
/** Where streamed text and calls go, until something else is added. */
let reply: { body: HTMLElement; line: HTMLElement; isQuote: boolean } | undefined;
let calls: HTMLElement | undefined;

/** Keeps the end in view, unless the user has scrolled up to read. */
function following(change: () => void): void {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 80;
  change();
  if (atEnd) log.scrollTop = log.scrollHeight;
}

export function endReply(): void {
  reply = calls = undefined;
}

export function addToChat(item: HTMLElement): void {
  endReply();
  byId('welcome')?.remove();
  following(() => log.append(item));
}

export function showPrompt(text: string): void {
  addToChat(element('p', 'prompt', text));
  log.scrollTop = log.scrollHeight;
}

/** Adds streamed text. A line that starts with `> ` is set as a quotation; nothing else is interpreted. */
export function showText(speaker: string, text: string): void {
  if (!text) return;
  if (!reply) {
    const line = element('p');
    const body = element('div', 'reply', element('b', 'speaker', speaker), line);
    addToChat(body);
    reply = { body, line, isQuote: false };
  }
  const current = reply;
  following(() => {
    for (const [index, piece] of text.split('\n').entries()) {
      if (index) Object.assign(current, { line: current.body.appendChild(element('p')), isQuote: false });
      const { line } = current;
      const isStart = !current.isQuote && line.childNodes.length < 2;
      if (piece) line.append(piece);
      if (isStart && line.textContent.startsWith('> ')) {
        Object.assign(line, { className: 'quote', textContent: line.textContent.slice(2) });
        current.isQuote = true;
      }
    }
  });
}

export function showCall(chip: HTMLElement): void {
  if (!calls) {
    const group = element('div', 'calls');
    addToChat(group);
    calls = group;
  }
  following(() => calls!.append(chip));
}

export function showNote(text: string): void {
  addToChat(element('p', 'note', text));
}

export function showProblem(text: string, retry?: () => void): void {
  const problem = element('div', 'problem', element('p', '', text));
  problem.role = 'alert';
  if (retry) problem.append(button('retry', retry, 'Try again'));
  addToChat(problem);
}

/** A new turn makes an old failure's retry meaningless. */
export function dropRetry(): void {
  const retry = log.querySelector('.retry');
  if (retry === document.activeElement) byId('prompt').focus();
  retry?.remove();
}
