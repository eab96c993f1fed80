import { serveTools } from 'toolpool/worker';
import { workspaceTools } from 'toolpool/workspace';
import { countPrimes } from './tools/primes.js';
import { shopFiles } from './tools/sample-data.js';
import { searchText } from './tools/search.js';
import { addFile, listData, sqlQuery, sqlWrite } from './tools/sql.js';

const { shell, apply_patch, workspace_read, workspace_write } = workspaceTools({ files: shopFiles() });

export const tools = serveTools({
  sql_query: sqlQuery,
  sql_write: sqlWrite,
  search_text: searchText,
  count_primes: countPrimes,
  shell,
  apply_patch,
  // The model sees none of these.
  add_file: addFile,
  list_data: listData,
  workspace_read,
  workspace_write,
});
