import { defineLane, output, serveTools } from 'toolpool/worker';
import { never, tool } from '../../src/testing/calls.js';

function spin() {
  for (;;);
}

/** Blocks the worker until the page revokes the URL. */
function blockUntilRevoked(url) {
  for (;;) {
    const request = new XMLHttpRequest();
    request.open('GET', url, false);
    try {
      request.send();
    } catch {
      return;
    }
  }
}

const log = defineLane({
  name: 'log',
  async setup() {
    const folder = await navigator.storage.getDirectory();
    return (await folder.getFileHandle('log', { create: true })).createSyncAccessHandle();
  },
});

const text = defineLane({ name: 'text', setup: ({ app }) => app.text() });

const slow = defineLane({
  name: 'slow',
  setup({ app, progress }) {
    progress('loading');
    blockUntilRevoked(app);
    return 'loaded';
  },
});

/** Each `setup` takes a lock, so the page can keep a new one from finishing. */
const spared = defineLane({
  name: 'spared',
  standby: true,
  async setup() {
    await navigator.locks.request('setup', () => {});
    new BroadcastChannel('set-up').postMessage('done');
    return { count: 0 };
  },
});

const closing = defineLane({ name: 'closing', setup: () => (self.close(), never()) });

const pattern = (length) => new Uint8Array(length).map((_byte, index) => index % 251);
const getState = (_args, { state }) => state;

serveTools({
  append: tool(
    ({ line }, { state: handle }) => {
      handle.write(new TextEncoder().encode(line), { at: handle.getSize() });
      handle.flush();
      const bytes = new Uint8Array(handle.getSize());
      handle.read(bytes, { at: 0 });
      return new TextDecoder().decode(bytes);
    },
    { lane: log },
  ),
  spin_on_log: tool(spin, { lane: log }),
  read_text: tool(getState, { lane: text }),
  spin_on_text: tool(spin, { lane: text }),
  read_slow: tool(getState, { lane: slow }),
  count: tool((_args, { state }) => ++state.count, { lane: spared }),
  spin_on_spared: tool(spin, { lane: spared }),
  read_closing: tool(getState, { lane: closing }),

  give_file: tool(({ size }) =>
    output({ text: 'Exported.', files: [new File([pattern(size)], 'rows.bin', { type: 'application/x-rows' })] }),
  ),
  give_bytes: tool(({ size }) => output({ data: { count: 3, rows: pattern(size) } })),
  paint: tool(async () => {
    const canvas = new OffscreenCanvas(300, 200);
    const context = canvas.getContext('2d');
    context.fillStyle = 'rgb(10, 20, 30)';
    context.fillRect(0, 0, 300, 200);
    return output({ images: [await canvas.convertToBlob()] });
  }),
});
