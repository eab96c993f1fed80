import { defineLane, output, serveTools } from 'toolpool/worker';
import { workspaceTools } from 'toolpool/workspace';
import { tool } from '../src/testing/calls.js';
import { spin } from './work.js';

const { setupMs, standby, persist } = JSON.parse(self.name);

function setup() {
  for (const end = performance.now() + setupMs; performance.now() < end;);
}

const lane = defineLane({ name: 'heavy', setup, standby });

serveTools({
  ...workspaceTools({ persist }),
  ping: tool(() => 'pong', { lane }),
  spin: tool(spin, { lane }),
  export: tool(({ bytes }) => output({ files: [new File([new Uint8Array(bytes).fill(1)], 'export.bin')] })),
});
