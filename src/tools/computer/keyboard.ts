// A script's key events have no default action in any browser, so the common ones are carried out here.

export const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]';
export const BUBBLING = { bubbles: true, cancelable: true, composed: true };

const CLICKED_BY_ENTER = 'a[href], button, summary, input:is([type=button], [type=submit], [type=reset])';
const CLICKED_BY_SPACE = 'button, summary, input:is([type=button], [type=submit], [type=checkbox], [type=radio])';

const CARET_MOVES: Record<string, [direction: string, granularity: string]> = {
  ArrowLeft: ['backward', 'character'],
  ArrowRight: ['forward', 'character'],
  ArrowUp: ['backward', 'line'],
  ArrowDown: ['forward', 'line'],
  Home: ['backward', 'lineboundary'],
  End: ['forward', 'lineboundary'],
};

export const isEditable = (element: Element): boolean => element.matches(':read-write');

function tabFrom(root: HTMLElement, from: HTMLElement, step: number): void {
  const stops = [...root.querySelectorAll<HTMLElement>(FOCUSABLE)].filter(
    (stop) => (stop.tabIndex >= 0 || stop.isContentEditable) && !stop.matches(':disabled') && stop.checkVisibility(),
  );
  const next = stops.at((Math.max(stops.indexOf(from), step < 0 ? 0 : -1) + step) % stops.length);
  next?.focus();
  if (next instanceof HTMLInputElement) next.select();
}

export function choose(select: HTMLSelectElement, option: HTMLOptionElement | undefined): void {
  if (!option || option.disabled) return;
  option.selected = true;
  for (const type of ['input', 'change']) select.dispatchEvent(new Event(type, BUBBLING));
}

/** `execCommand` is deprecated, and still the only edit that respects the caret, `maxlength` and frameworks. */
function edit(target: HTMLElement, key: string, { ctrlKey, metaKey, shiftKey }: EventModifierInit): void {
  const move = CARET_MOVES[key];
  if (move) getSelection()?.modify(shiftKey ? 'extend' : 'move', ...move);
  else if (key === 'Backspace') document.execCommand('delete');
  else if (key === 'Delete') document.execCommand('forwardDelete');
  else if (ctrlKey || metaKey) void (key === 'a' && document.execCommand('selectAll'));
  else if (key === 'Enter' && target instanceof HTMLInputElement) submit(target.form);
  else if (key === 'Enter') document.execCommand('insertLineBreak');
  else if ([...key].length === 1) document.execCommand('insertText', false, key);
}

function submit(form: HTMLFormElement | null): void {
  const button = form?.querySelector<HTMLElement>('button:not([type]), [type=submit]');
  if (button) button.click();
  else form?.requestSubmit();
}

/** Presses and releases a key on `target`, which has the focus. Tab stays within `root`. */
export function press(root: HTMLElement, target: HTMLElement, key: string, held: EventModifierInit = {}): void {
  const init = { ...BUBBLING, ...held, key };
  if (target.dispatchEvent(new KeyboardEvent('keydown', init))) {
    if (key === 'Tab') tabFrom(root, target, held.shiftKey ? -1 : 1);
    // A handler may have moved the focus, and an edit goes wherever that is.
    else if (isEditable(target)) void (focusedIn(root) === target && edit(target, key, held));
    else if (key === 'Enter' && target.matches(CLICKED_BY_ENTER)) target.click();
    else if (key === ' ' && target.matches(CLICKED_BY_SPACE)) target.click();
    else if (target instanceof HTMLSelectElement && /^Arrow(Up|Down)$/.test(key)) {
      choose(target, target.options[target.selectedIndex + (key === 'ArrowUp' ? -1 : 1)]);
    }
  }
  target.dispatchEvent(new KeyboardEvent('keyup', init));
}

/** The element that has the focus, shadow trees included, if it is within `root`. */
export function focusedIn(root: HTMLElement): HTMLElement | undefined {
  let active = (root.getRootNode() as Document | ShadowRoot).activeElement;
  if (!root.contains(active)) return;
  while (active!.shadowRoot?.activeElement) active = active!.shadowRoot.activeElement;
  return active as HTMLElement;
}
