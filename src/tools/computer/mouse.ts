import type { Point } from './actions.js';
import { BUBBLING, FOCUSABLE, isEditable } from './keyboard.js';

/** A place on the screen, and what is there. */
export interface Spot {
  target: Element;
  init: PointerEventInit;
}

export const BUTTONS = ['left', 'wheel', 'right', 'back', 'forward'];
const BUTTON_BITS = [1, 4, 2, 8, 16];

/** Finds what the screenshot shows at a point: whatever of the page covers `root` is not in it. */
export function aim(root: HTMLElement, { x, y }: Point, held: EventModifierInit): Spot {
  const { width, height } = root.getBoundingClientRect();
  if (x < 0 || y < 0 || x >= width || y >= height) {
    throw new Error(`(${x}, ${y}) is outside the screen, which is ${Math.round(width)} by ${Math.round(height)}.`);
  }
  const look = (): Spot | undefined => {
    const { left, top } = root.getBoundingClientRect();
    const [clientX, clientY] = [left + x, top + y];
    const stack = (root.getRootNode() as Document | ShadowRoot).elementsFromPoint(clientX, clientY);
    let target = stack.find((element) => root.contains(element));
    for (let inner; (inner = target?.shadowRoot?.elementFromPoint(clientX, clientY)) && inner !== target;) {
      if (!target!.shadowRoot!.contains(inner)) break;
      target = inner;
    }
    const pointer = { pointerId: 1, pointerType: 'mouse', isPrimary: true, view: window };
    return target && { target, init: { ...BUBBLING, ...held, ...pointer, clientX, clientY } };
  };
  // Only what is in the viewport can be hit.
  const reveal = (): Spot | undefined => {
    root.scrollIntoView({ behavior: 'instant', block: 'nearest', inline: 'nearest' });
    const { left, top } = root.getBoundingClientRect();
    if (!look()) scrollBy({ left: left + x - innerWidth / 2, top: top + y - innerHeight / 2, behavior: 'instant' });
    return look();
  };
  const spot = look() ?? reveal();
  if (!spot) throw new Error(`Nothing at (${x}, ${y}) can be reached.`);
  return spot;
}

/** Sends the pointer and mouse event of a name. False if the page prevented the default. */
export function send({ target, init }: Spot, name: string, more: PointerEventInit = {}): boolean {
  target.dispatchEvent(new PointerEvent(`pointer${name}`, { ...init, ...more }));
  return target.dispatchEvent(new MouseEvent(`mouse${name}`, { ...init, ...more }));
}

export function hover(from: Spot | undefined, to: Spot, buttons = 0): void {
  if (from?.target !== to.target) {
    if (from) send(from, 'out', { buttons, relatedTarget: to.target });
    if (from) send(from, 'leave', { buttons, bubbles: false });
    send(to, 'over', { buttons, relatedTarget: from?.target });
    send(to, 'enter', { buttons, bubbles: false });
  }
  send(to, 'move', { buttons });
}

function focusAt(root: HTMLElement, target: Element): void {
  const focusable = target.closest<HTMLElement>(FOCUSABLE);
  if (!focusable || (focusable !== root && focusable.contains(root))) {
    root.querySelector<HTMLElement>(':focus')?.blur();
  } else if (!focusable.matches(':focus')) {
    focusable.focus({ preventScroll: true });
    if (isEditable(focusable)) getSelection()?.modify('move', 'forward', 'documentboundary');
  }
}

/** `detail` is 2 for the second click of a double one. */
export function click(root: HTMLElement, spot: Spot, button: number, detail = 1): void {
  const { target, init } = spot;
  if (target.closest(':disabled:not(fieldset)')) return;
  if (send(spot, 'down', { button, detail, buttons: BUTTON_BITS[button] })) focusAt(root, target);
  send(spot, 'up', { button, detail });
  const type = button === 0 ? 'click' : button === 2 ? 'contextmenu' : 'auxclick';
  target.dispatchEvent(new PointerEvent(type, { ...init, button, detail }));
  if (detail === 2) target.dispatchEvent(new MouseEvent('dblclick', { ...init, detail }));
}

/** Scrolls the innermost element under the pointer that can move, up to `root`. */
export function scroll(root: HTMLElement, { target, init }: Spot, left: number, top: number): void {
  if (!target.dispatchEvent(new WheelEvent('wheel', { ...init, deltaX: left, deltaY: top }))) return;
  for (let box: Element | undefined = target; box; box = box.parentElement ?? (box.getRootNode() as ShadowRoot).host) {
    const { scrollLeft, scrollTop } = box;
    if (/auto|scroll/.test(getComputedStyle(box).overflow)) box.scrollBy({ left, top, behavior: 'instant' });
    if (box === root || box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop) return;
  }
}
