// Ties the pool's events to the timeline, the chat's call chips and the details of the chosen call.
import { CHORES, pool } from '../pool.js';
import { Activity, statusOf, type CallRecord } from './activity.js';
import { showCall } from './chat.js';
import { clearDetails, showDetails } from './details.js';
import { button, byId, element } from './dom.js';
import { Timeline } from './timeline.js';

const activity = new Activity(CHORES);
const timeline = new Timeline(activity, choose);
const chips = new WeakMap<CallRecord, HTMLElement>();
const answers = new WeakMap<CallRecord, unknown>();
let unanswered: CallRecord[] = [];
let caller: 'model' | 'page' = 'model';

function refresh(call: CallRecord): void {
  const chip = chips.get(call);
  if (chip) chip.dataset.status = chip.querySelector('small')!.textContent = statusOf(call);
  if (call.key === timeline.chosen) showDetails(call, answers.get(call));
}

function choose(call: CallRecord): void {
  timeline.chosen = call.key;
  timeline.drawSoon();
  refresh(call);
  byId('details').scrollIntoView({ block: 'nearest' });
}

function welcome(call: CallRecord): void {
  if (call.isHidden) return;
  if (caller === 'page' || call.parent) return void answers.set(call, null);
  const chip = button('chip', () => choose(call), call.name, ' ', element('small'));
  chips.set(call, chip);
  unanswered.push(call);
  showCall(chip);
}

pool.subscribe((event) => {
  const call = activity.record(event);
  if (call && event.type === 'queued') welcome(call);
  if (call) refresh(call);
  timeline.drawSoon();
});

/** Starts a new timeline, for the calls that the model or the page is about to make. */
export function startInspecting(who: typeof caller): void {
  caller = who;
  timeline.clear();
  clearDetails();
}

/** Takes the messages that answered the last batch, by `callId`. */
export function noteAnswers(sent: Map<string, unknown>): void {
  for (const call of unanswered) {
    answers.set(call, sent.get(call.callId));
    refresh(call);
  }
  unanswered = [];
}
