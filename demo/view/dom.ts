/** Strings become text nodes, so nothing that a model or a tool wrote is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className: string, onClick: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  return Object.assign(element('button', className, ...children), { type: 'button', onclick: onClick });
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

export interface Axis {
  from: number;
  to: number;
}

/** Stretches an element between two values of an axis that spans its parent. */
export function place(target: HTMLElement, from: number, to: number, axis: Axis): HTMLElement {
  const percent = (value: number): number =>
    Math.min(Math.max((value - axis.from) / (axis.to - axis.from || 1), 0), 1) * 100;
  target.style.left = `${percent(from)}%`;
  target.style.width = `${percent(to) - percent(from)}%`;
  return target;
}

export const duration = (ms: number): string => (ms < 999.5 ? `${Math.round(ms)} ms` : `${(ms / 1_000).toFixed(1)} s`);
