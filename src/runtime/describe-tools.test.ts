import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { defineLane, describeTools } from '../entries/index.js';
import { openaiChat } from '../entries/openai.js';
import { makePool, never, tool } from '../testing/pool.js';

test('describeTools gives what a pool would, and runs nothing', async () => {
  const setup = vi.fn();
  const tools = {
    query: tool(never, { input: z.object({ sql: z.string() }), lane: defineLane({ name: 'db', setup }), timeoutMs: 5 }),
    send: tool(never, { needsApproval: () => true }),
    token: tool(never, { appOnly: true }),
  };
  expect(describeTools(tools)).toStrictEqual(await makePool(tools).pool.tools());
  expect(openaiChat.declare(describeTools(tools)).map((declared) => declared.function.name)).toEqual(['query', 'send']);
  expect(setup).not.toHaveBeenCalled();
});

test('it names a tool that cannot be declared', () => {
  expect(() => describeTools({ it: tool(never, { input: z.string() }) })).toThrow(/input of it/);
});
