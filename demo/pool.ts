import { createToolPool, defineTool } from 'toolpool';
import { pythonTool } from 'toolpool/python';
import { javascriptTool } from 'toolpool/sandbox';
import type { Backup } from './database/tables.js';
import { noEmailAddresses, noRecursiveRemoval } from './guardrails.js';
import type { tools } from './tools.worker.js';
import { drawChart } from './tools/chart.js';
import { countPrimes } from './tools/primes.js';
import type { App } from './tools/sql.js';
import { askApproval } from './view/approval.js';
import { byId } from './view/dom.js';

const FOR_CODE = ['sql_query', 'search_text', 'count_primes', 'draw_chart'];

const app: App = {};

const pageTools = {
  run_javascript: javascriptTool({ tools: FOR_CODE, timeoutMs: 10_000 }),
  run_python: pythonTool({ indexURL: './pyodide/', tools: FOR_CODE }),
  draw_chart: drawChart,
  keep_backup: defineTool({
    description: "Holds the database's backup.",
    appOnly: true,
    run: (backup) => void (app.backup = backup as unknown as Backup),
  }),
  // For the frame-rate meter, to show what a worker spares the page.
  count_primes_on_page: { ...countPrimes, appOnly: true },
};

/** Tools that only move the page's data about, which the timeline leaves out. */
export const CHORES = new Set(['add_file', 'list_data', 'keep_backup', 'workspace_read', 'workspace_write']);

export const pool = createToolPool<typeof tools & typeof pageTools>({
  worker: () => new Worker(new URL('./tools.worker.ts', import.meta.url), { type: 'module' }),
  pageTools,
  app,
  maxWorkers: 3,
  maxOutputChars: 8_000,
  // Python is a 13 MB download.
  startTimeoutMs: 120_000,
  approve: askApproval,
  guardrails: {
    input: [noRecursiveRemoval],
    output: [
      (call, result) => (byId<HTMLInputElement>('hide-emails').checked ? noEmailAddresses(call, result) : undefined),
    ],
  },
});
