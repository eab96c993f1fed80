import { button, byId, element } from './dom.js';

const NEAR_END_PX = 24;

const log = byId('log');
const welcome = byId('welcome');
/** Where calls go, until something else is added. */
let calls: HTMLElement | undefined;

// The log keeps its end in view, unless the user has scrolled up to read. It scrolls once a frame, since each
// scroll costs a layout.
let isFollowing = true;
let lastTop = 0;
let frame = 0;
log.addEventListener('scroll', () => {
  if (log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_END_PX) isFollowing = true;
  else if (log.scrollTop < lastTop) isFollowing = false;
  lastTop = log.scrollTop;
});
new MutationObserver(() => {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    if (isFollowing && !welcome.isConnected) scrollToEnd();
  });
}).observe(log, { childList: true, subtree: true });

function scrollToEnd(): void {
  isFollowing = true;
  log.scrollTop = log.scrollHeight;
  lastTop = log.scrollTop;
}

/** The next call starts a new row. */
export function endCalls(): void {
  calls = undefined;
}

export function addToChat(item: HTMLElement): void {
  endCalls();
  welcome.remove();
  log.append(item);
}

export function clearChat(): void {
  endCalls();
  log.replaceChildren(welcome);
  isFollowing = true;
}

export function showPrompt(text: string): void {
  addToChat(element('p', 'prompt', text));
  scrollToEnd();
  // On a phone, the message box is in view even where the log is not.
  log.scrollIntoView({ block: 'nearest' });
}

export function showCall(chip: HTMLElement): void {
  if (!calls) {
    const group = element('div', 'calls');
    addToChat(group);
    calls = group;
  }
  calls.append(chip);
}

export function showNote(text: string): void {
  addToChat(element('p', 'note', text));
}

/** Shows a problem, and brings it into view wherever the log and the page were scrolled to. */
export function showProblem(text: string, retry?: () => void, label = 'Try again'): void {
  const problem = element('div', 'problem', element('p', '', text));
  problem.role = 'alert';
  if (retry) problem.append(button('retry', retry, label));
  addToChat(problem);
  scrollToEnd();
  problem.scrollIntoView({ block: 'nearest' });
}

/** A new turn makes an old failure's retry meaningless. */
export function dropRetry(): void {
  const retry = log.querySelector('.retry');
  if (retry === document.activeElement) byId('prompt').focus();
  retry?.remove();
}
