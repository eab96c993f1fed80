import type { Prompt } from './models/conversation.js';
import { mistakeIn } from './models/endpoint.js';
import { clearHistories } from './models/history.js';
import { CHORES, pool } from './pool.js';
import { SCENARIOS, type Scenario } from './scenarios.js';
import { takeTurn } from './turn.js';
import { clearAlways } from './view/approval.js';
import { clearChat, dropRetry, showProblem, showPrompt } from './view/chat.js';
import { startDataCard } from './view/data.js';
import { button, byId } from './view/dom.js';
import { runHeavyTool, startFrameMeter } from './view/frame-meter.js';
import { startInspecting } from './view/inspector.js';
import { chosenSpeaker, SCRIPTED } from './view/settings.js';

const STOP_AFTER_MS = 1_200;

const field = byId<HTMLTextAreaElement>('prompt');
let running: { stop: AbortController; done: Promise<void> } | undefined;

/** `aria-disabled`, because a control that is really disabled drops the keyboard's focus. */
function showBusy(busy: boolean): void {
  for (const control of document.querySelectorAll('.starts-work')) control.ariaDisabled = String(busy);
  byId('stop').ariaDisabled = String(!busy);
  byId('log').ariaBusy = String(busy);
}

/** Does one thing at a time, under the Stop button. */
function occupy(who: 'model' | 'page', work: (signal: AbortSignal) => Promise<void>): void {
  if (running) return;
  showBusy(true);
  startInspecting(who);
  const stop = new AbortController();
  const done = work(stop.signal).finally(() => {
    running = undefined;
    showBusy(false);
  });
  running = { stop, done };
}

/** Sends a message, or sends it again, to the model on screen. Returns whether it was taken. */
function send(prompt: Prompt, isNew: boolean): boolean {
  if (running) return false;
  const speaker = chosenSpeaker();
  const mistake = speaker.endpoint && mistakeIn(speaker.endpoint);
  const retry = (): boolean => send(prompt, false);
  if (mistake && isNew) {
    showProblem(mistake);
    return false;
  }
  dropRetry();
  if (isNew) showPrompt(prompt.content);
  if (mistake) showProblem(mistake, retry);
  else occupy('model', (signal) => takeTurn(speaker, prompt, { signal, retry }));
  return true;
}

async function play(scenario: Scenario, userStop: AbortSignal): Promise<void> {
  const { prompt, options, afterStop } = scenario;
  function say(content: string, signal: AbortSignal, more?: Scenario['options']): Promise<void> {
    dropRetry();
    showPrompt(content);
    return takeTurn(SCRIPTED, { role: 'user', content }, { ...more, signal, retry: () => start(scenario) });
  }
  if (!afterStop) return say(prompt, userStop, options);

  const pageStop = new AbortController();
  const unsubscribe = pool.subscribe((event) => {
    if ('result' in event && !CHORES.has(event.name)) setTimeout(() => pageStop.abort(), STOP_AFTER_MS);
  });
  await say(prompt, AbortSignal.any([userStop, pageStop.signal]), options);
  unsubscribe();
  // The script goes on only after its own Stop.
  if (pageStop.signal.aborted && !userStop.aborted) await say(afterStop, userStop);
}

const start = (scenario: Scenario): void => occupy('model', (signal) => play(scenario, signal));

/** Forgets the conversation, and keeps the data. */
async function newChat(): Promise<void> {
  running?.stop.abort();
  // A turn that is stopped still writes to its history and to the log.
  await running?.done;
  clearHistories();
  clearAlways();
  clearChat();
  startInspecting('model');
  void pool.reset('python');
  field.focus();
}

for (const scenario of SCENARIOS) {
  byId('scenarios').append(button('starts-work', () => start(scenario), scenario.title));
}
byId('composer').addEventListener('submit', (event) => {
  event.preventDefault();
  const content = field.value.trim();
  if (content && send({ role: 'user', content }, true)) field.value = '';
});
field.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  field.form!.requestSubmit();
});
byId('stop').addEventListener('click', () => running?.stop.abort());
addEventListener('keydown', ({ key }) => key === 'Escape' && running?.stop.abort());
byId('new-chat').addEventListener('click', newChat);
byId('heavy').addEventListener('click', () => occupy('page', runHeavyTool));

showBusy(false);
startFrameMeter();
startDataCard();
// Starts the first worker and its spare before they are needed.
pool.tools().catch((error: Error) => showProblem(`${error.message}. Reload the page.`));
