// The Data card: each file, and the table that it is.
import type { Item } from '../database/tables.js';
import { keepListing } from '../listing.js';
import { pool } from '../pool.js';
import { button, byId, element } from './dom.js';
import { download, showFailure, size, startTakingFiles } from './files.js';

const MAX_ITEMS = 200;

async function save(path: string): Promise<void> {
  const files = await pool.call('workspace_read', { paths: [path] });
  download(new File([files[path]!], path));
}

async function remove(path: string): Promise<void> {
  await pool.call('workspace_write', { files: { [path]: null } });
  byId('pick').focus();
}

function action(label: string, path: string, act: (path: string) => Promise<void>): HTMLElement {
  const onClick = (): void => void act(path).catch((error: unknown) => showFailure(`${label} failed.`, error));
  return Object.assign(button('small', onClick, label), { ariaLabel: `${label} ${path}` });
}

function summaryOf({ name, bytes, table }: Item): string {
  if (bytes === undefined) return 'view';
  if (!table) return size(bytes);
  return `${table.rows!.toLocaleString('en')} ${table.rows === 1 ? 'row' : 'rows'} · ${name}, ${size(bytes)}`;
}

function draw(item: Item): HTMLElement {
  const { name, bytes, table, notes } = item;
  const actions = bytes === undefined ? [] : [action('Download', name, save), action('Remove', name, remove)];
  const columns = (table?.columns ?? []).map((column) =>
    element('li', '', column.name, ' ', element('small', '', column.type.toLowerCase())),
  );
  return element(
    'li',
    'item',
    element('div', 'item-head', element('b', '', table?.name ?? name), ...actions),
    element('p', 'hint', summaryOf(item)),
    ...(columns.length ? [element('ul', 'columns', ...columns)] : []),
    ...notes.map((note) => element('p', 'caution', note)),
  );
}

let shown = '';

function drawAll(items: Item[]): void {
  // Drawing the same list again would drop the keyboard's focus.
  if (shown === JSON.stringify(items)) return;
  shown = JSON.stringify(items);
  const newestFirst = items.toReversed();
  const more = items.length > MAX_ITEMS ? [element('li', 'hint', `And ${items.length - MAX_ITEMS} more.`)] : [];
  byId('items').replaceChildren(...newestFirst.slice(0, MAX_ITEMS).map(draw), ...more);
}

export function startDataCard(): void {
  startTakingFiles();
  keepListing((listing) => listing.then(drawAll, (error: unknown) => showFailure('The data cannot be listed.', error)));
}
