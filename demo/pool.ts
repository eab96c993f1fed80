import { createToolPool, type CallInfo, type ToolResult, type Verdict } from 'toolpool';
import { javascriptTool } from 'toolpool/sandbox';
import type { tools } from './tools.worker.js';
import { drawChart } from './tools/chart.js';
import { countPrimes } from './tools/primes.js';
import { askApproval } from './view/approval.js';

// These two show where a guardrail goes. A pattern alone would not hold back a model that meant to get around it.
function noRecursiveRemoval({ name, arguments: args }: CallInfo): Verdict {
  if (name === 'shell' && /\brm\s+-\w*r/i.test(String(args.commands))) {
    return { reject: 'Recursive removal is not allowed. Remove files by name.' };
  }
}

function noEmailAddresses(_call: CallInfo, { content }: ToolResult): Verdict {
  if (/\w@[\w-]+\.[a-z]/i.test(content)) return { reject: 'The result held email addresses, so it was withheld.' };
}

const pageTools = {
  run_javascript: javascriptTool({ timeoutMs: 5_000 }),
  draw_chart: drawChart,
  // For the frame-rate meter, to show what a worker spares the page.
  count_primes_on_page: { ...countPrimes, appOnly: true },
};

export const pool = createToolPool<typeof tools & typeof pageTools>({
  worker: () => new Worker(new URL('./tools.worker.ts', import.meta.url), { type: 'module' }),
  pageTools,
  maxWorkers: 3,
  maxOutputChars: 8_000,
  approve: askApproval,
  guardrails: { input: [noRecursiveRemoval], output: [noEmailAddresses] },
});
