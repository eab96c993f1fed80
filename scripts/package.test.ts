// Checks the built package, so it needs `npm run build` first.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { publint } from 'publint';
import { expect, test } from 'vitest';
import { exportsOf, publicApi } from './declarations.mjs';
import { gzippedSize } from './size.mjs';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const built = Object.entries(exports)
  .filter(([, target]) => target.default)
  .map(([path, target]) => ({ name: `toolpool${path.slice(1)}`, code: resolve(target.default), types: target.types }));

test('publint finds nothing', async () => {
  expect((await publint({ pack: false, strict: true })).messages).toEqual([]);
});

test.each(built)('$name stays within the size that the manual gives', async ({ name, code }) => {
  const row = new RegExp(`^\\| \`${name}\` +\\| ([\\d.]+) kB`, 'm').exec(readFileSync('docs/performance.md', 'utf8'));
  expect(await gzippedSize(code)).toBeLessThanOrEqual(row[1] * 1_000);
});

test.each(built)(
  '$name can be imported on a server, and has types for all that it exports',
  async ({ code, types }) => {
    expect(exportsOf(types)).toEqual(expect.arrayContaining(Object.keys(await import(code))));
  },
);

test.each(['pool-hooks', 'use-tool-chat'])('%s is still marked as client code', (name) => {
  expect(readFileSync(`dist/src/react/${name}.js`, 'utf8')).toMatch(/^["']use client["']/);
});

test('the public API is the one on record', async () => {
  await expect(await publicApi(built)).toMatchFileSnapshot('public-api.txt');
});
