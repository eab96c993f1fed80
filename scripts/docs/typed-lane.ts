// A tool's `state` takes its type from its lane. Each marked line must fail to compile.
import { defineLane as definePageLane } from 'toolpool';
import { defineLane, defineTool, serveTools } from 'toolpool/worker';
import { z } from 'zod';

const counter = defineLane({ name: 'counter', setup: async ({ signal }) => ({ count: Number(signal.aborted) }) });
const names = definePageLane({ name: 'names', setup: () => new Set<string>() });
const bare = defineLane({ name: 'bare' });

serveTools({
  add: defineTool({
    description: '',
    input: z.object({ by: z.number() }),
    lane: counter,
    run({ by }, { state }) {
      // @ts-expect-error No such field.
      state.total = by;
      return (state.count += by);
    },
  }),
  list: defineTool({
    description: '',
    run(_args, { state }) {
      // @ts-expect-error Wrong type.
      state.add(1);
      return state satisfies Set<string>;
    },
    lane: names,
  }),
  stateless: defineTool({ description: '', lane: bare, run: (_args, { state }) => state satisfies undefined }),
  own_setup: defineTool({ description: '', lane: 'bare', setup: () => 1, run: (_args, { state }) => state + 1 }),
  // @ts-expect-error A name carries no type.
  by_name: defineTool({ description: '', lane: 'counter', run: (_args, { state }) => state.count }),
});

await pool.warm(counter);
await pool.reset('counter');
// @ts-expect-error A lane needs a name.
defineLane({ setup: () => 1 });
