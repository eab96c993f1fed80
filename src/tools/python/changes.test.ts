import { expect, test } from 'vitest';
import { attachmentsOf, readChanges } from './changes.js';

const file = (content = new Uint8Array(1), more = {}) => ({ type: 'file', content, mode: 0o644, mtime: 5, ...more });
const png = (length) => Object.assign(new Uint8Array(length), [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);

test.each(['/tmp/a', '/workspace', '/workspace/', '/workspace/../a', '/workspace/a//b', '/workspace/a\0', 5])(
  'a change at %j is refused',
  (path) => expect(() => readChanges([[path, file()]])).toThrow('outside /workspace'),
);

test.each([null, file('text'), file(new Uint8Array(9).subarray(1)), file(undefined, { type: 'device' })])(
  'a forged entry is refused',
  (entry) => expect(() => readChanges([['/workspace/a', entry]])).toThrow('tampering'),
);

test('an entry keeps only what the stored format has', () => {
  const given = [['/workspace/..a', file(undefined, { extra: 1, mtime: NaN })], ['/workspace/gone']];
  expect(readChanges(given)).toEqual([
    ['/workspace/..a', file(undefined, { mtime: 0 })],
    ['/workspace/gone', undefined],
  ]);
});

test('the model is told of files and pictures that were left out', () => {
  const changes = Array.from({ length: 102 }, (_, n) => [`/workspace/${n}`, file(png(n ? 8 : 4e6))]);
  const { files, images, notes } = attachmentsOf(changes, undefined);
  expect([files.length, images.length, images[0].size]).toEqual([100, 10, 8]);
  expect(notes).toEqual([expect.stringContaining('2 more files'), expect.stringContaining('92')]);
});
