import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { expect, test, vi } from 'vitest';
import { useToolChat } from '../entries/ai-sdk-react.js';
import { useCalls, usePageTools, useToolPool } from '../entries/react.js';
import { tool } from '../testing/calls.js';

const render = (component) => renderToString(createElement(component));

test('the hooks render with no browser, and start no worker', () => {
  const worker = vi.fn();
  const html = render(() => {
    const pool = useToolPool({ worker });
    usePageTools(pool, { one: tool(() => 1) });
    return `${useToolChat(pool).status} ${useCalls(pool).length}`;
  });
  expect([html, worker.mock.calls]).toEqual(['ready 0', []]);
});

test.each([
  [() => useToolPool({ guardrails: [() => {}] }), /Expected guardrails/],
  [() => useToolPool({ timeout: 5 }), /Did you mean timeoutMs/],
  [() => useToolPool({ pageTools: { one: {} } }), /one\.run/],
  [() => useToolChat({ id: 'chat' }), /Expected pool/],
  [() => useToolChat(useToolPool(), { chat: {} }), /makes its own chat/],
])('wrong argument %# is named', (useWrongly, message) => {
  expect(() => render(useWrongly)).toThrow(message);
});
