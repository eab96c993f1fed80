import { isLive, statusOf, type Activity, type CallRecord, type WorkerRecord } from './activity.js';
import { button, byId, duration, element, place, type Axis } from './dom.js';

const TICKS = 4;
/** Code can make thousands of calls. */
const MAX_CHILDREN = 20;

interface Bar {
  root: HTMLElement;
  self: HTMLElement;
  children: HTMLElement;
}

interface Row {
  root: HTMLElement;
  state: HTMLElement;
  life: HTMLElement;
  bars: HTMLElement;
}

function makeRow(name: string, order: number): Row {
  const [state, life] = [element('small'), element('div', 'life')];
  const bars = element('div', 'bars', life);
  const root = element('div', 'row', element('div', 'row-name', name, state), bars);
  Object.assign(root, { role: 'group', ariaLabel: name }).dataset.order = String(order);
  return { root, state, life, bars };
}

const span = (kind: string, from: number, to: number, axis: Axis): HTMLElement =>
  place(element('i', kind), from, to, axis);

function barParts(call: CallRecord, axis: Axis): HTMLElement[] {
  const { queued, started, signalled, stopped } = call;
  const end = signalled ?? call.ended ?? axis.to;
  const parts = [span('waiting', queued, started ?? end, axis)];
  if (started) parts.push(span('running', started, end, axis));
  if (signalled)
    parts.push(span('stopping', signalled, stopped?.time ?? axis.to, axis), span('signal', signalled, signalled, axis));
  if (stopped?.killed) parts.push(span('kill', stopped.time, stopped.time, axis));
  return parts;
}

function barLabel(call: CallRecord, now: number): string {
  const time = call.started ? ` ${duration((call.ended ?? now) - call.started)}` : '';
  const stop = !call.stopped ? '' : call.stopped.killed ? ', killed' : ', stopped itself';
  // A child is drawn in its parent's row, so its own place has to be said.
  const where = call.parent && call.started ? `, on ${call.worker ? `worker ${call.worker}` : 'the page'}` : '';
  const undrawn = call.children.length - MAX_CHILDREN;
  return `${statusOf(call)}${time}${stop}${where}${undrawn > 0 ? `, ${undrawn} calls not drawn` : ''}`;
}

function lifeParts({ starting, ready, firstCall, ended }: WorkerRecord, axis: Axis): HTMLElement[] {
  const end = ended?.time ?? axis.to;
  const parts = [span('starting', starting, ready ?? end, axis)];
  if (ready) parts.push(span('spare', ready, firstCall ?? end, axis));
  if (firstCall) parts.push(span('alive', firstCall, end, axis));
  return parts;
}

/** Draws a row per worker and a bar per call, with the calls that it made under it. Bars are kept, and so is their focus. */
export class Timeline {
  chosen?: number;
  readonly #activity: Activity;
  readonly #onChoose: (call: CallRecord) => void;
  readonly #rows = new Map<string, Row>();
  readonly #bars = new Map<number, Bar>();
  #drawing = false;

  constructor(activity: Activity, onChoose: (call: CallRecord) => void) {
    this.#activity = activity;
    this.#onChoose = onChoose;
  }

  clear(): void {
    this.chosen = undefined;
    this.#activity.clear();
    this.#rows.clear();
    this.#bars.clear();
    byId('rows').replaceChildren();
    this.drawSoon();
  }

  drawSoon(): void {
    if (!this.#drawing) requestAnimationFrame(() => this.#draw());
    this.#drawing = true;
  }

  #draw(): void {
    this.#drawing = false;
    const activity = this.#activity;
    const calls = [...activity.calls.values()].filter((call) => !call.parent && !call.isHidden);
    const live = calls.some((call) => isLive(call) || call.children.some(isLive));
    const now = performance.timeOrigin + performance.now();
    const from = calls[0]?.queued ?? now;
    const axis = { from, to: Math.max(live ? now : activity.latest, from + 20) };

    for (const worker of activity.workers.values()) {
      const row = this.#row(`Worker ${worker.id}`, worker.id);
      row.root.dataset.state = row.state.textContent = activity.stateOf(worker);
      row.life.replaceChildren(...lifeParts(worker, axis));
    }
    for (const call of calls) this.#drawBar(call, this.#rowOf(call).bars, axis, now);
    for (const [name, row] of this.#rows) row.root.hidden = !name.startsWith('Worker') && row.bars.children.length < 2;

    const ticks = Array.from({ length: TICKS + 1 }, (_, tick) => duration(((axis.to - from) * tick) / TICKS));
    byId('axis').replaceChildren(...(calls.length ? ticks.map((tick) => element('span', '', tick)) : []));
    if (live) this.drawSoon();
  }

  #drawBar(call: CallRecord, holder: HTMLElement, axis: Axis, now: number): void {
    const { root, self, children } = this.#bars.get(call.key) ?? this.#makeBar(call);
    if (root.parentElement !== holder) {
      const focused = self === document.activeElement;
      holder.append(root);
      if (focused) self.focus();
    }
    self.dataset.status = statusOf(call);
    self.ariaPressed = String(call.key === this.chosen);
    self.querySelector('small')!.textContent = barLabel(call, now);
    self.querySelector('.track')!.replaceChildren(...barParts(call, axis));
    for (const child of call.children.slice(0, MAX_CHILDREN)) this.#drawBar(child, children, axis, now);
  }

  #makeBar(call: CallRecord): Bar {
    const label = element('span', 'bar-name', call.name, ' ', element('small'));
    const self = button('bar', () => this.#onChoose(call), label, element('span', 'track'));
    const children = element('div', 'children');
    const bar = { root: element('div', '', self, children), self, children };
    this.#bars.set(call.key, bar);
    return bar;
  }

  #rowOf({ worker, started }: CallRecord): Row {
    if (worker) return this.#row(`Worker ${worker}`, worker);
    return started ? this.#row('Page', 1e8) : this.#row('Not started', 1e9);
  }

  #row(name: string, order: number): Row {
    if (!this.#rows.has(name)) {
      const row = makeRow(name, order);
      const next = [...byId('rows').children].find((other) => Number((other as HTMLElement).dataset.order) > order);
      byId('rows').insertBefore(row.root, next ?? null);
      this.#rows.set(name, row);
    }
    return this.#rows.get(name)!;
  }
}
