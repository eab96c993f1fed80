import type { RunOptions } from 'toolpool';
import { adviceFor } from './models/advice.js';
import { mistakeIn } from './models/endpoint.js';
import { pool } from './pool.js';
import { SCENARIOS, type Scenario } from './scenarios.js';
import { dropRetry, endReply, showNote, showProblem, showPrompt, showText } from './view/chat.js';
import { startDataCard } from './view/data.js';
import { button, byId } from './view/dom.js';
import { runHeavyTool, startFrameMeter } from './view/frame-meter.js';
import { noteAnswers, startInspecting } from './view/inspector.js';
import { chosenSpeaker, SCRIPTED, type Speaker } from './view/settings.js';

const STOP_AFTER_MS = 1_200;

const field = byId<HTMLTextAreaElement>('prompt');
let running: AbortController | undefined;

/** `aria-disabled`, because a control that is really disabled drops the keyboard's focus. */
function showBusy(busy: boolean): void {
  for (const control of document.querySelectorAll('.starts-work')) control.ariaDisabled = String(busy);
  byId('stop').ariaDisabled = String(!busy);
  byId('log').ariaBusy = String(busy);
}

/** Does one thing at a time, under the Stop button. */
async function occupy(who: 'model' | 'page', work: () => Promise<void>): Promise<void> {
  if (running) return;
  running = new AbortController();
  showBusy(true);
  startInspecting(who);
  try {
    await work();
  } finally {
    running = undefined;
    showBusy(false);
  }
}

async function say(speaker: Speaker, prompt: string | undefined, options?: RunOptions): Promise<void> {
  const { signal } = running!;
  const endpoint = speaker.endpoint?.();
  dropRetry();
  if (prompt) showPrompt(prompt);
  let hasSpoken = false;
  try {
    await speaker.converse(prompt, {
      ...options,
      signal,
      onText(text) {
        hasSpoken ||= !!text.trim();
        showText(endpoint?.model ?? 'Scripted model', text);
      },
      onStep(answers) {
        endReply();
        noteAnswers(answers);
        if (answers.size) hasSpoken = false;
      },
    });
    if (!hasSpoken) showNote('The model ended its turn with no text. It may have spent its tokens on reasoning.');
  } catch (error) {
    if (signal.aborted) showNote('Stopped. The conversation can go on.');
    else showProblem(await adviceFor(error, endpoint), () => send(speaker));
  }
}

/** Returns whether the message was taken. */
function send(speaker: Speaker, prompt?: string): boolean {
  if (running) return false;
  const mistake = speaker.endpoint && mistakeIn(speaker.endpoint());
  if (mistake) showProblem(mistake);
  else void occupy('model', () => say(speaker, prompt));
  return !mistake;
}

async function play({ prompt, options, afterStop }: Scenario): Promise<void> {
  if (!afterStop) return say(SCRIPTED, prompt, options);
  const first = running!;
  const unsubscribe = pool.subscribe(
    ({ type }) => type === 'finished' && setTimeout(() => first.abort(), STOP_AFTER_MS),
  );
  await say(SCRIPTED, prompt, options);
  unsubscribe();
  running = new AbortController();
  await say(SCRIPTED, afterStop);
}

for (const scenario of SCENARIOS) {
  byId('scenarios').append(button('starts-work', () => void occupy('model', () => play(scenario)), scenario.title));
}
byId('composer').addEventListener('submit', (event) => {
  event.preventDefault();
  if (field.value.trim() && send(chosenSpeaker(), field.value.trim())) field.value = '';
});
field.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  field.form!.requestSubmit();
});
byId('stop').addEventListener('click', () => running?.abort());
addEventListener('keydown', ({ key }) => key === 'Escape' && running?.abort());
byId('heavy').addEventListener('click', () => void occupy('page', () => runHeavyTool(running!.signal)));

showBusy(false);
startFrameMeter();
startDataCard();
// Starts the first worker and its spare before they are needed.
pool.tools().catch((error: Error) => showProblem(`${error.message}. Reload the page.`));
