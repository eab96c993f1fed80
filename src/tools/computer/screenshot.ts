import type { ToolImage } from '../../shared/output.js';

/** The picture is drawn from markup, which does not hold what was typed, ticked or chosen. */
function spellOutState(copy: Node): void {
  if (copy instanceof HTMLInputElement) copy.toggleAttribute('checked', copy.checked);
  else if (copy instanceof HTMLTextAreaElement) copy.textContent = copy.value;
  else if (copy instanceof HTMLSelectElement) {
    const chosen = copy.getAttribute('value');
    for (const option of copy.options) option.toggleAttribute('selected', option.value === chosen);
  }
}

export async function photograph(root: HTMLElement): Promise<ToolImage> {
  if (!root.offsetWidth || !root.offsetHeight) throw new Error('The screen is not being displayed.');
  // Loaded here, so that a custom driver does not need the package.
  const { domToPng } = await import('modern-screenshot');
  let isStateDrawn = false;
  const url = await domToPng(root, {
    // The copy is drawn alone, where the element's place in the page would push it out of the picture.
    style: { margin: '0', position: 'relative', inset: '0', transform: 'none', translate: 'none' },
    backgroundColor: backgroundOf(root),
    onCloneEachNode(copy) {
      isStateDrawn = true;
      spellOutState(copy);
    },
    features: { restoreScrollPosition: true },
  });
  // An old version ignores the option, and would show the model empty fields.
  if (!isStateDrawn) {
    throw new Error('toolpool/computer needs modern-screenshot 4.7 or later, and the one installed is older');
  }
  return { mediaType: 'image/png', base64: url.slice(url.indexOf(',') + 1) };
}

/** What shows through a transparent element: a model could not read dark text on nothing. */
function backgroundOf(element: Element | null): string {
  if (!element) return 'white';
  const { backgroundColor } = getComputedStyle(element);
  return backgroundColor === 'rgba(0, 0, 0, 0)' ? backgroundOf(element.parentElement) : backgroundColor;
}
