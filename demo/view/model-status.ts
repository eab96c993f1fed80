// The line at the end of the chat that says what the model is doing while a request is open.
import { byId, element } from './dom.js';

/** After this long without a chunk, the line counts the wait. */
const QUIET_S = 3;
const HINT_S = 15;

type Doing = 'waiting' | 'thinking' | 'writing';

const line = Object.assign(element('p'), { id: 'model-status' });
let current: { name: string; doing: Doing; since: number };
let ticker: ReturnType<typeof setInterval> | undefined;

function wording(): string {
  const { name, doing, since } = current;
  const seconds = Math.floor((performance.now() - since) / 1_000);
  if (seconds < QUIET_S) return doing === 'waiting' ? `Waiting for ${name}…` : `${name} is ${doing}…`;
  const hint = doing === 'waiting' ? 'A local model can take minutes to load.' : 'You can wait, or press Stop.';
  return `Waiting for ${name}… ${seconds} s${seconds < HINT_S ? '' : `. ${hint}`}`;
}

function draw(): void {
  const text = wording();
  if (line.textContent !== text) line.textContent = text;
}

/** Call it whenever the model is heard from. */
export function showStatus(name: string, doing: Doing): void {
  current = { name, doing, since: performance.now() };
  draw();
  if (!line.isConnected) byId('log').append(line);
  ticker ??= setInterval(draw, 1_000);
}

export function hideStatus(): void {
  clearInterval(ticker);
  ticker = undefined;
  line.remove();
}
