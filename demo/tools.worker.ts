import { defineTool, serveTools } from 'toolpool/worker';

export const tools = serveTools({
  now: defineTool({ description: 'Gives the time.', run: () => new Date() }),
  parse: defineTool({ description: 'Parses broken JSON.', run: () => JSON.parse('{') }),
  loop: defineTool({
    description: 'Never returns.',
    timeoutMs: 1_000,
    run() {
      for (;;);
    },
  }),
});
