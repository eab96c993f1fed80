// Checks the built package, so it needs `npm run build` first.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { publint } from 'publint';
import { parseSync } from 'vite';
import { expect, test } from 'vitest';
import { exportsOf, publicApi } from './declarations.mjs';
import { gzippedSize } from './size.mjs';

const { exports, dependencies, peerDependencies, peerDependenciesMeta } = JSON.parse(
  readFileSync('package.json', 'utf8'),
);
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

test('no version of a peer can block an install', () => {
  for (const [name, range] of Object.entries(peerDependencies)) {
    expect([name, range, peerDependenciesMeta[name]]).toEqual([name, '*', { optional: true }]);
  }
});

/** The packages that a built file imports by name, at any depth. */
function packagesOf(file, seen = new Set()) {
  if (seen.has(file)) return [];
  seen.add(file);
  const text = readFileSync(file, 'utf8');
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  return [...staticImports, ...staticExports.flatMap(({ entries }) => entries), ...dynamicImports]
    .flatMap(({ moduleRequest: from }) => (from ? (from.value ?? text.slice(from.start + 1, from.end - 1)) : []))
    .flatMap((from) => {
      if (!from.startsWith('.')) return /^(@[^/]+\/)?[^/]+/.exec(from)[0];
      return packagesOf(resolve(dirname(file), file.endsWith('.ts') ? from.replace(/js$/, 'd.ts') : from), seen);
    });
}

test.each(built)('$name imports no package but peers, in its code and its types', ({ code, types }) => {
  const declared = { ...dependencies, ...peerDependencies };
  expect([...packagesOf(code), ...packagesOf(resolve(types))].filter((name) => !(name in declared))).toEqual([]);
});

test.each(['.', './worker', './json-schema', './sandbox'])('%s needs no bundler and no import map', (path) => {
  expect(packagesOf(resolve(exports[path].default))).toEqual([]);
});

test.each([
  ['comlink', /Apache License/],
  ['acorn', /Permission is hereby granted/],
  ['@cfworker/json-schema', /Jeremy Danyow.*Permission is hereby granted/s],
])('the copy of %s has its licence, and each of its files says so', (name, licence) => {
  expect(readFileSync(`dist/vendor/${name}/LICENSE`, 'utf8')).toMatch(licence);
  const files = readdirSync(`dist/vendor/${name}`).filter((file) => file.endsWith('.js'));
  expect(files).not.toEqual([]);
  for (const file of files) expect(readFileSync(`dist/vendor/${name}/${file}`, 'utf8')).toContain(`@license ${name} `);
});
