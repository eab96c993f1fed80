// Files come in by a drop or the picker, and go out as downloads.
import { pool } from '../pool.js';
import { addToChat } from './chat.js';
import { button, byId, element } from './dom.js';

/** The workspace holds 64 MiB in all, and a file grows a little when it is made plain. */
const MAX_BYTES = 50e6;

const status = byId('file-status');
const picker = byId<HTMLInputElement>('file');

export function size(bytes: number): string {
  if (bytes < 1_000) return `${bytes} B`;
  return bytes < 999_500 ? `${Math.round(bytes / 1_000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function download(file: File): void {
  // As plain bytes, so that a page which a model wrote can never open under this site's origin.
  const href = URL.createObjectURL(new Blob([file], { type: 'application/octet-stream' }));
  Object.assign(element('a'), { href, download: file.name.split('/').at(-1) }).click();
  URL.revokeObjectURL(href);
}

export function showFailure(what: string, error: unknown, line = status.appendChild(element('p'))): void {
  line.className = 'failure';
  line.replaceChildren(`${what} ${(error as Error).message}`);
  line.scrollIntoView({ block: 'nearest' });
}

async function add(file: File): Promise<void> {
  const stop = new AbortController();
  const cancel = button('small', () => stop.abort(), 'Cancel');
  const line = status.appendChild(element('p', '', `Reading ${file.name}… `, cancel));
  line.scrollIntoView({ block: 'nearest' });
  try {
    if (file.size > MAX_BYTES) throw new Error(`It has ${size(file.size)}, and the most is ${size(MAX_BYTES)}.`);
    const name = await pool.call('add_file', { file }, { signal: stop.signal });
    line.replaceChildren(`${file.name} is now the table ${name} and the file ${name}.csv.`);
  } catch (error) {
    if (stop.signal.aborted) line.replaceChildren(`Stopped reading ${file.name}.`);
    else showFailure(`${file.name} was not added.`, error, line);
  }
}

function addAll(files: FileList): void {
  for (const line of status.querySelectorAll('p:not(:has(button))')) line.remove();
  for (const file of files) void add(file);
}

const hasFiles = (event: DragEvent): boolean => !!event.dataTransfer?.types.includes('Files');

export function startTakingFiles(): void {
  byId('pick').addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    addAll(picker.files!);
    // So that the same file can be picked again.
    picker.value = '';
  });

  // Anywhere on the page, since a drop that missed would make the browser leave it.
  addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  addEventListener('dragleave', () => document.body.classList.remove('dropping'));
  addEventListener('drop', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove('dropping');
    addAll(event.dataTransfer!.files);
  });

  pool.subscribe((event) => {
    if (event.type !== 'finished' || !event.result.files) return;
    const buttons = event.result.files.map((file) => button('small', () => download(file), `Download ${file.name}`));
    addToChat(element('div', 'actions', ...buttons));
  });
}
