// `pool.call` takes its types from the tools. Each marked line must fail to compile.
import { createToolPool, defineTool } from 'toolpool';
import { jsonSchema } from 'toolpool/json-schema';
import { serveTools, transfer } from 'toolpool/worker';
import { z } from 'zod';

const tools = serveTools({
  add: defineTool({
    description: '',
    input: z.object({ a: z.number(), b: z.number().default(1) }),
    setup: async () => ({ offset: 1 }),
    needsApproval: ({ b }) => b > 9,
    run: async ({ a, b }, { state }) => a + b + state.offset,
  }),
  bytes: defineTool({ description: '', run: () => transfer({ buffer: new ArrayBuffer(1) }, []) }),
  shout: defineTool({ description: '', input: jsonSchema<{ text: string }>({}), run: ({ text }) => text }),
});
const pageTools = { title: defineTool({ description: '', run: () => document.title }) };

using typed = createToolPool<typeof tools & typeof pageTools>({ worker, pageTools });

(await typed.call('add', { a: 1 })) satisfies number;
(await typed.call('bytes')).buffer satisfies ArrayBuffer;
(await typed.call('title', {}, { signal })) satisfies string;
typed satisfies typeof pool;

// @ts-expect-error No such tool.
await typed.call('subtract', { a: 1 });
// @ts-expect-error Wrong type.
await typed.call('add', { a: '1' });
// @ts-expect-error Unknown field.
await typed.call('shout', { text: '', loud: true });
// @ts-expect-error No arguments.
await typed.call('add');
// @ts-expect-error Wrong result.
(await typed.call('add', { a: 1 })) satisfies string;
