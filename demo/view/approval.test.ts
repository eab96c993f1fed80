// @vitest-environment happy-dom
import { expect, test } from 'vitest';

document.body.innerHTML = `<div id="log"><p id="welcome"></p></div><div id="always"></div><input id="prompt">`;
const { askApproval } = await import('./approval.js');

test("Always approve answers that tool's waiting cards, and the focus moves to the one that is left", async () => {
  const ask = (name) => askApproval({ name, arguments: {} }, { signal: new AbortController().signal });
  const [first, , last] = ['write', 'send', 'write'].map(ask);
  const cards = [...document.querySelectorAll('.approval')];
  const always = [...cards[2].querySelectorAll('button')].find(({ textContent }) => textContent === 'Always approve');
  always.focus();
  always.click();

  expect(await Promise.all([first, last])).toEqual([{ decision: 'approve' }, { decision: 'approve' }]);
  const outcomes = cards.map((card) => card.querySelector('.outcome')?.textContent);
  expect(outcomes).toEqual(['Always approved', undefined, 'Always approved']);
  expect(document.activeElement).toBe(cards[1]);
});
