import type { Item } from './database/tables.js';
import { listing } from './listing.js';

const MAX_ITEMS = 40;

const ROLE =
  "You are a data analyst in the user's browser tab. Answer from what your tools return. " +
  'SQL, the shell, regex search and Python see the same data: each CSV file in the workspace is a SQLite table. ' +
  'Python has only its standard library. The user can download any file that you write.';

function describe({ name, table }: Item): string {
  if (!table) return `- File ${JSON.stringify(name)}`;
  const columns = table.columns.map((column) => `${JSON.stringify(column.name)} ${column.type}`.trim());
  return `- Table ${JSON.stringify(table.name)} (${columns.join(', ')})`;
}

/** What a real model is told before the conversation. It names the tables and columns, and holds none of their rows. */
export async function briefing(signal: AbortSignal): Promise<string> {
  // A listing waits for a large file to load, and Stop must not.
  const stopped = new Promise<never>((_resolve, reject) =>
    signal.addEventListener('abort', () => reject(signal.reason)),
  );
  signal.throwIfAborted();
  const items = await Promise.race([listing(), stopped]);
  const more = items.length > MAX_ITEMS ? [`- And ${items.length - MAX_ITEMS} more`] : [];
  return [ROLE, ...items.slice(0, MAX_ITEMS).map(describe), ...more].join('\n');
}
