// Lanes and files, as scenarios that any browser can run by itself. Each gives what it observed.
import { call, codes, heard, hold, makePool, rejection } from '../pools.js';

const worker = () => new Worker(new URL('../lanes.worker.ts', import.meta.url), { type: 'module' });
const twice = () => new Worker(new URL('../twice.worker.ts', import.meta.url), { type: 'module' });
const SIZE = 30_000_000;

const runOne = async (pool, name, args, options) => (await pool.run([call(name, args)], options))[0];
const runAway = (pool, name) => runOne(pool, name, {}, { timeoutMs: 200 });
const endings = (events) =>
  events.flatMap(({ type, lane, reason }) => (type === 'worker_ended' ? [[lane, reason]] : []));

/** A result without the notice of a reset, which comes first. */
const brief = ({ status, reset = false, content }) => [status, reset, content.split('\n').at(-1)];

async function describeFile(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return [file.name, file.type, bytes.length, bytes.every((byte, index) => byte === index % 251)];
}

export const scenarios = {
  'a setup that opens an OPFS handle comes back after a kill, and after a reset': {
    needsOpfs: true,
    async run({ pool, events }) {
      const results = [await runOne(pool, 'append', { line: 'a' })];
      await runAway(pool, 'spin_on_log');
      results.push(await runOne(pool, 'append', { line: 'b' }));
      await pool.reset('log');
      results.push(await runOne(pool, 'append', { line: 'c' }));
      return [endings(events)[0], ...results.map(brief)];
    },
    expected: [
      ['log', 'killed'],
      ['ok', false, 'a'],
      ['ok', true, 'ab'],
      ['ok', true, 'abc'],
    ],
  },

  'a setup reads a File from app, the same after a kill and another after a reset': {
    async run({ pool }) {
      const read = (text) => runOne(pool, 'read_text', {}, { app: new File([text], 'notes.txt') });
      const results = [await read('first')];
      await runAway(pool, 'spin_on_text');
      results.push(await read('second'));
      await pool.reset('text');
      results.push(await read('third'));
      return results.map(brief);
    },
    expected: [
      ['ok', false, 'first'],
      ['ok', true, 'first'],
      ['ok', true, 'third'],
    ],
  },

  'Stop in a synchronous setup ends the call, and the load goes on': {
    async run({ pool, events, seen }) {
      const [url, stop] = [URL.createObjectURL(new Blob()), new AbortController()];
      // With no grace period, a stop that reached the setup would kill it at once.
      const batch = rejection(pool.run([call('read_slow')], { app: url, signal: stop.signal, cancelGraceMs: 0 }));
      await seen({ type: 'progress', value: 'loading' });
      stop.abort();
      const [stopped] = (await batch).results;
      const next = runOne(pool, 'read_slow');
      await seen({ type: 'progress', value: 'loading', batch: 2 });
      URL.revokeObjectURL(url);
      return [brief(stopped), brief(await next), endings(events)];
    },
    expected: [['cancelled', false, 'The call was cancelled. It did not run.'], ['ok', false, 'loaded'], []],
  },

  'a standby takes over while no new setup can finish': {
    async run({ pool, events }) {
      const channel = new BroadcastChannel('set-up');
      let setups = 0;
      const bothSetUp = new Promise((resolve) => (channel.onmessage = () => ++setups === 2 && resolve()));
      const results = [await runOne(pool, 'count'), await runOne(pool, 'count')];
      await bothSetUp;
      channel.close();

      const release = await hold('setup');
      await runAway(pool, 'spin_on_spared');
      results.push(await runOne(pool, 'count'));
      const nextStandby = heard('set-up');
      release();
      return [endings(events), ...results.map(brief), await nextStandby];
    },
    expected: [[['spared', 'killed']], ['ok', false, '1'], ['ok', false, '2'], ['ok', true, '1'], 'done'],
  },

  'a setup that closes its worker fails its call and its warm, once each': {
    async run({ pool, events }) {
      const { error, content } = await runOne(pool, 'read_closing');
      const { code } = await rejection(pool.warm('closing'));
      const others = await pool.run([call('paint')]);
      return [error.code, content.endsWith('It did not run.'), code, codes(others), endings(events)];
    },
    expected: [
      'worker_crashed',
      true,
      'worker_crashed',
      ['ok'],
      [
        ['closing', 'crashed'],
        ['closing', 'crashed'],
      ],
    ],
  },

  'a 30 MB File arrives whole, and a saved result leaves it out': {
    async run({ pool }) {
      const result = await runOne(pool, 'give_file', { size: SIZE });
      const isSaved = 'files' in JSON.parse(JSON.stringify(result));
      return [result.content, await Promise.all(result.files.map(describeFile)), isSaved];
    },
    expected: [
      `Exported.\n[Files for the user: "rows.bin" (${SIZE} bytes)]`,
      [['rows.bin', 'application/x-rows', SIZE, true]],
      false,
    ],
  },

  '30 MB of bytes in data arrive whole, as a file': {
    async run({ pool }) {
      const { data, files } = await runOne(pool, 'give_bytes', { size: SIZE });
      return [data, await Promise.all(files.map(describeFile))];
    },
    expected: [{ count: 3, rows: '[File rows]' }, [['rows', '', SIZE, true]]],
  },

  'a Blob from an OffscreenCanvas arrives as an image': {
    async run({ pool }) {
      const [{ mediaType, base64 }] = (await runOne(pool, 'paint')).images;
      const image = await createImageBitmap(await (await fetch(`data:${mediaType};base64,${base64}`)).blob());
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context.drawImage(image, 0, 0);
      return [mediaType, image.width, image.height, [...context.getImageData(299, 199, 1, 1).data]];
    },
    expected: ['image/png', 300, 200, [10, 20, 30, 255]],
  },

  'a worker that loads its script again runs each call once, and knows the second FatalError and transfer': {
    worker: twice,
    async run({ pool }) {
      await pool.call('load_again');
      const counts = [await pool.call('count'), await pool.call('count'), await pool.call('count')];
      const { port } = await pool.call('open_port');
      const { name } = await rejection(pool.run([call('fail')]));
      return [await pool.call('has_two_copies'), counts, port instanceof MessagePort, name];
    },
    expected: [true, [1, 2, 3], true, 'BatchError'],
  },
};

export async function runScenario(name) {
  const made = makePool({ worker: scenarios[name].worker ?? worker });
  try {
    return await scenarios[name].run(made);
  } finally {
    made.pool.dispose();
  }
}
