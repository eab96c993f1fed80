import { build } from 'vite';
import { alias } from '../scripts/entries.mjs';
import { writePythonFiles } from './python-files.mjs';

/** Builds a folder's `index.html` as an application would, against the library's source. */
export function buildPage(root, outDir) {
  return build({
    configFile: false,
    root,
    base: './',
    logLevel: 'error',
    resolve: { alias },
    worker: { format: 'es' },
    build: { outDir, emptyOutDir: true, reportCompressedSize: false, modulePreload: false },
  });
}

export default async function buildPages() {
  await buildPage('e2e/pages', '../../.build/pages');
  await build({ logLevel: 'error' });
  writePythonFiles();
}
