import { describe, expect, test } from 'vitest';
import { aiSdkTools } from './ai-sdk.js';
import { agentTools } from './openai-agents.js';
import { runOne } from '../shared/run-one.js';
import { drain, gate, makePool, tool } from '../testing/pool.js';

test('the AI SDK and the Agents SDK get a scope’s tools, with its app and its guardrails', async () => {
  const { pool } = makePool({ who: tool((_args, { app }) => app), hidden: tool(() => 1) }, { app: 'pool' });
  const input = [({ arguments: { bad } }) => (bad ? { reject: 'No' } : undefined)];
  const scope = pool.scope({ tools: ['who'], app: 'chat', guardrails: { input } });

  const tools = await aiSdkTools(scope);
  const execute = (args) => drain(tools.who.execute(args, { toolCallId: 'a' }));
  expect([Object.keys(tools), await execute({})]).toEqual([['who'], ['chat']]);
  await expect(execute({ bad: true })).rejects.toThrow('No');

  const [who, ...others] = await agentTools(scope);
  expect([others, await who.invoke({}, '{}'), await who.invoke({}, '{"bad":true}')]).toEqual([[], 'chat', 'No']);
});

describe.each(['pool', 'scope'])('in a %s, a call hears only its own progress', (kind) => {
  function setUp() {
    const report = tool(async ({ say, child }, { progress, call }) => {
      if (child) await call('report', { say: 'child' });
      progress(say);
    });
    const { pool } = makePool({ report });
    const target = kind === 'pool' ? pool : pool.scope();
    async function progressOf(name, args, id) {
      const heard = [];
      await runOne(target, { id, name, arguments: args }, { onProgress: (value) => heard.push(value) });
      return heard;
    }
    return { target, progressOf };
  }

  test.each(['report', 'functions.Report'])('beside a child and a namesake, when called as %s', async (name) => {
    const { progressOf } = setUp();
    const heard = await Promise.all(['one', 'two'].map((say) => progressOf(name, { say, child: true })));
    expect(heard).toEqual([['one'], ['two']]);
  });

  test('when a namesake’s events are still on their way', async () => {
    const { target, progressOf } = setUp();
    const heard = gate();
    const unsubscribe = target.subscribe(() => {
      unsubscribe();
      heard.open(progressOf('report', { say: 'mine' }, 'mine'));
    });
    await target.run(['a', 'b'].map((id) => ({ id, name: 'report', arguments: { say: id } })));
    expect(await heard.opened).toEqual(['mine']);
  });
});

test.each([null, 5, { answer: 5 }])(
  'the AI SDK shows its model an output of the application’s own: %j',
  async (output) => {
    const { own } = await aiSdkTools(makePool({ own: tool(() => 1) }).pool);
    expect(own.toModelOutput({ output })).toEqual({ type: 'text', value: JSON.stringify(output) });
  },
);
