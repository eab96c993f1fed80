import wasmUrl from 'sql.js/dist/sql-wasm-browser.wasm?url';
import { defineLane, defineTool, type ToolContext } from 'toolpool/worker';
import { z } from 'zod';
import { MAX_ROWS } from '../database/sqlite.js';
import { Tables, type Backup, type Outside } from '../database/tables.js';
import { SHOP_SCHEMA } from './sample-data.js';

/** The pool's `app`. The page holds the backup, so that the lane's next worker finds it after a kill. */
export interface App {
  backup?: Backup;
}

/** All these tools are on this lane, so they share a worker and its database. */
const lane = defineLane({
  name: 'database',
  async setup({ app }) {
    const { default: initSqlJs } = await import('sql.js');
    return Tables.open(await initSqlJs({ locateFile: () => wasmUrl }), SHOP_SCHEMA, (app as App).backup);
  },
});

/** Three `appOnly` tools: two in the workspace's worker, and one on the page. */
const outside = ({ call }: Pick<ToolContext, 'call'>): Outside => ({
  readFiles: () => call('workspace_read'),
  writeFiles: (files) => call('workspace_write', { files }),
  keep: (backup) => call('keep_backup', backup),
});

const input = z.object({ sql: z.string() });

export const sqlQuery = defineTool({
  description: `Reads the SQLite database, up to ${MAX_ROWS} rows. Each CSV file of the workspace is a table in it.`,
  input,
  lane,
  readOnly: true,
  run: ({ sql }, context) => context.state.query(sql, outside(context)),
});

export const sqlWrite = defineTool({
  description: "Changes the SQLite database and its tables' CSV files, wholly or not at all. The user is asked first.",
  input,
  lane,
  needsApproval: true,
  run: async ({ sql }, context) => `Rows changed: ${await context.state.write(sql, outside(context))}`,
});

const forThePage = { lane, appOnly: true, timeoutMs: Infinity };

export const addFile = defineTool({
  ...forThePage,
  description: 'Adds a CSV file as a table.',
  input: z.object({ file: z.file() }),
  run: ({ file }, context) => context.state.add(file as File, outside(context)),
});

export const listData = defineTool({
  ...forThePage,
  description: 'Lists the files and tables.',
  run: (_args, context) => context.state.list(outside(context)),
});
