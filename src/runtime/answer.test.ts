import { expect, test } from 'vitest';
import { output } from '../entries/index.js';
import { makePool, named, tool } from '../testing/pool.js';

// On the page, because Node's messages turn a File into a Blob. The browser tests send them from a worker.
async function resultOf(run, options) {
  return (await makePool({}, { pageTools: { it: tool(run) } }).pool.run(named('it'), options))[0];
}
const report = new File(['a,b\n'], 'my "report".csv');

test('files go to the application, their names and sizes to the model, and nothing of them into saved results', async () => {
  const result = await resultOf(() => output({ text: 'Done', files: [report] }));
  expect(result.content).toBe('Done\n[Files for the user: "my \\"report\\".csv" (4 bytes)]');
  expect(result.files).toEqual([report]);
  expect(result.files[0]).toBe(report);
  expect(JSON.parse(JSON.stringify({ ...result }))).not.toHaveProperty('files');
});

test('an output guardrail that rejects withholds the files too', async () => {
  const guardrails = { output: [(_call, { files }) => (files ? { reject: 'No files' } : undefined)] };
  expect(await resultOf(() => output({ files: [report] }), { guardrails })).not.toHaveProperty('files');
});

test('what JSON cannot carry becomes a file, and a few bytes stay a list', async () => {
  const big = new Uint8Array(30e6);
  const data = { big, again: big, blob: new Blob(['x'], { type: 'text/plain' }), few: new Uint8Array([1]) };
  const result = await resultOf(() => output({ data }));
  expect(result.data).toEqual({ big: '[File big]', again: '[File big]', blob: '[File blob]', few: [1] });
  expect(result.files.map(({ name, size, type }) => [name, size, type])).toEqual([
    ['big', 30e6, ''],
    ['blob', 1, 'text/plain'],
  ]);
  expect((await resultOf(() => report)).files).toEqual([report]);
});

test('an image may be a Blob', async () => {
  const bytes = Uint8Array.from({ length: 20_000 }, (_, at) => at);
  const { images } = await resultOf(() => output({ images: [new Blob([bytes], { type: 'image/png' })] }));
  expect(images).toEqual([{ mediaType: 'image/png', base64: Buffer.from(bytes).toString('base64') }]);
});

test('a Blob with no image type, or a file with no name, is refused', () => {
  expect(() => output({ images: [new Blob(['x'])] })).toThrow(/images .* image type/);
  expect(() => output({ files: [new Blob(['x'])] })).toThrow(/files to be a list of Files/);
});
