import { check } from '../../shared/options.js';
import type { ComputerAction, Point } from './actions.js';
import type { ComputerDriver } from './computer-tool.js';
import { choose, focusedIn, press } from './keyboard.js';
import { readChord } from './keys.js';
import { aim, BUTTONS, click, hover, scroll, send, type Spot } from './mouse.js';
import { photograph } from './screenshot.js';

/** Makes one element of the page the model's screen, at one pixel per CSS pixel. Nothing outside it can be reached. */
export function elementDriver(root: HTMLElement): ComputerDriver {
  check('the screen', root, ['an HTML element of this page', (value) => value instanceof HTMLElement]);
  let pointer: Spot | undefined;
  /** The model's own focus: the user's may have moved on, to the chat box perhaps. */
  let focus: HTMLElement | undefined;

  function moveTo(point: Point, held: EventModifierInit, buttons?: number): Spot {
    const spot = aim(root, point, held);
    hover(pointer, spot, buttons);
    return (pointer = spot);
  }

  function pressAll(keys: string[], held?: EventModifierInit): void {
    for (const key of keys) {
      if (focus?.isConnected && focusedIn(root) !== focus) focus.focus({ preventScroll: true });
      press(root, focusedIn(root) ?? root, key, held);
      focus = focusedIn(root);
    }
  }

  function type(text: string): void {
    const target = focus?.isConnected ? focus : focusedIn(root);
    if (!target) throw new Error('Nothing has the focus. Click a field first.');
    if (target instanceof HTMLSelectElement) {
      const wanted = text.trim().toLowerCase();
      const option = [...target.options].find(({ label }) => label.toLowerCase().startsWith(wanted));
      if (!option) throw new Error(`The options are: ${Array.from(target.options, ({ label }) => label).join(', ')}.`);
      return choose(target, option);
    }
    const keys = [...text.replaceAll('\r\n', '\n')];
    pressAll(keys.map((key) => (key === '\n' ? 'Enter' : key === '\t' ? 'Tab' : key)));
  }

  function perform(action: ComputerAction): void {
    if (action.type === 'type') return type(action.text);
    const { held, pressed } = readChord(action.keys);
    if (action.type === 'keypress') return pressAll(pressed, held);
    if (action.type === 'drag') {
      // Checked first, so that a bad path does not leave the button down.
      for (const point of action.path) aim(root, point, held);
      send(moveTo(action.path[0]!, held), 'down', { buttons: 1 });
      for (const point of action.path.slice(1)) moveTo(point, held, 1);
      return void send(pointer!, 'up');
    }
    const spot = moveTo(action, held);
    if (action.type === 'move') return;
    if (action.type === 'scroll') return scroll(root, spot, action.scroll_x ?? 0, action.scroll_y ?? 0);
    if (action.type === 'click') click(root, spot, BUTTONS.indexOf(action.button ?? 'left'));
    else for (const detail of [1, 2]) click(root, spot, 0, detail);
    focus = focusedIn(root);
  }

  return { perform, screenshot: () => photograph(root) };
}
