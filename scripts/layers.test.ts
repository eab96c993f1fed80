// Lints deliberately wrong files with the project's own configuration, to show that it holds the layers.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix, resolve } from 'node:path';
import { parseSync } from 'vite';
import { expect, onTestFinished, test } from 'vitest';

const BELOW_ENTRIES = {
  'src/shared': [],
  'src/runtime': ['src/shared'],
  'src/pool': ['src/shared', 'src/runtime'],
  'src/calls': ['src/shared', 'src/pool'],
  'src/formats': ['src/shared'],
  'src/channels': ['src/shared'],
  'src/bridges': ['src/shared'],
  'src/react': ['src/shared', 'src/runtime', 'src/calls', 'src/bridges'],
  'src/tools': ['src/shared', 'src/runtime'],
  workers: ['src/shared', 'src/runtime'],
};
const MAY_IMPORT = { ...BELOW_ENTRIES, 'src/entries': Object.keys(BELOW_ENTRIES) };
const LAYERS = Object.keys(MAY_IMPORT);

const WAYS = {
  value: (from) => `import { a } from '${from}'; export const b = a;`,
  type: (from) => `import type { A } from '${from}'; export type B = A;`,
  export: (from) => `export { a } from '${from}';`,
  'export-type': (from) => `export type { A } from '${from}';`,
  'export-all': (from) => `export * from '${from}';`,
  dynamic: (from) => `export const b = import('${from}');`,
};

/** The files, of those given as `{ path: text }`, that break `rule`. */
function breaking(rule, files) {
  const root = mkdtempSync(join(tmpdir(), 'toolpool-lint-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  cpSync('.oxlintrc.json', join(root, '.oxlintrc.json'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const oxlint = resolve('node_modules/oxlint/bin/oxlint');
  const { stdout } = spawnSync(process.execPath, [oxlint, '--format', 'json'], { cwd: root, encoding: 'utf8' });
  const found = JSON.parse(stdout).diagnostics.filter(({ code }) => code.endsWith(`(${rule})`));
  return [...new Set(found.map(({ filename }) => filename))].sort();
}

test('every folder of src is a layer', () => {
  const folders = readdirSync('src', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => `src/${name}`).filter((path) => !LAYERS.includes(path))).toEqual(['src/testing']);
});

test.each(LAYERS)('%s may import only the layers below it', (layer) => {
  const files = {};
  const wrong = [];
  for (const folder of [layer, `${layer}/inner`]) {
    for (const target of [...LAYERS, 'src/testing', 'demo', 'toolpool']) {
      const from = target === 'toolpool' ? target : `./${posix.relative(folder, `${target}/a.js`)}`;
      for (const [way, write] of Object.entries(WAYS)) {
        const path = `${folder}/${way}-${posix.basename(target)}.ts`;
        files[path] = write(from.replace(/^\.\/\.\./, '..'));
        if (target !== layer && !MAY_IMPORT[layer].includes(target)) wrong.push(path);
      }
    }
  }
  expect(breaking('no-restricted-imports', files)).toEqual(wrong.sort());
});

test('tests may import any layer', () => {
  const text = WAYS.value('../calls/a.js');
  const files = { 'src/shared/b.ts': text, 'src/shared/b.test.ts': text, 'src/testing/b.ts': text };
  expect(breaking('no-restricted-imports', files)).toEqual(['src/shared/b.ts']);
});

test('an inline type import, which the rules on imports do not see, is refused', () => {
  const files = { 'src/shared/b.ts': "export type B = import('../calls/a.js').A;" };
  expect(breaking('consistent-type-imports', files)).toEqual(['src/shared/b.ts']);
});

test.each(['value', 'type'])('a cycle of %s imports is refused', (way) => {
  const files = { 'src/calls/a.ts': WAYS[way]('./b.js'), 'src/calls/b.ts': WAYS[way]('./a.js') };
  expect(breaking('no-cycle', files)).toEqual(Object.keys(files));
});

test.each(readdirSync('src/entries'))('the entry %s holds exports only', (name) => {
  const { body } = parseSync(name, readFileSync(join('src/entries', name), 'utf8')).program;
  expect(body.filter(({ type, source }) => type !== 'ExportNamedDeclaration' || !source)).toEqual([]);
});
