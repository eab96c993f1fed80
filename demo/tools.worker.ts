import { serveTools } from 'toolpool/worker';
import { workspaceTools } from 'toolpool/workspace';
import { countPrimes } from './tools/primes.js';
import { serverLog } from './tools/sample-data.js';
import { searchText } from './tools/search.js';
import { sqlQuery, sqlWrite } from './tools/sql.js';

const { shell, apply_patch } = workspaceTools({ files: { 'server.log': serverLog }, timeoutMs: 10_000 });

export const tools = serveTools({
  sql_query: sqlQuery,
  sql_write: sqlWrite,
  search_text: searchText,
  count_primes: countPrimes,
  shell,
  apply_patch,
});
