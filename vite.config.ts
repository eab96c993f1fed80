import { viteStaticCopy } from 'vite-plugin-static-copy';
import { defineConfig, type ViteUserConfig } from 'vitest/config';
import { alias, entries } from './scripts/entries.mjs';
import { fileNameOf, isExternal, noticeOf, vendorLicences } from './scripts/vendor.mjs';

const library: ViteUserConfig = {
  plugins: [vendorLicences()],
  build: {
    target: 'es2022',
    minify: false,
    lib: { entry: entries.map(({ source }) => source), formats: ['es'] },
    rolldownOptions: {
      external: isExternal,
      // The hooks' `'use client'` is kept, since each module stays a file.
      onLog: (level, log, report) => (log.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : report(level, log)),
      // A file per module, so that an application bundles only what it uses.
      output: { preserveModules: true, preserveModulesRoot: '.', entryFileNames: fileNameOf, postBanner: noticeOf },
    },
  },
};

const PYODIDE = '../node_modules/pyodide';
/** The npm package has none of the packages that its lock file lists, so the model must not be told of them. */
const withoutPackages = (lock: string): string => JSON.stringify({ ...JSON.parse(lock), packages: {} });

const demo: ViteUserConfig = {
  plugins: [
    viteStaticCopy({
      silent: true,
      targets: [
        { src: `${PYODIDE}/{pyodide.mjs,pyodide.asm.*,python_stdlib.zip}`, dest: 'pyodide' },
        { src: `${PYODIDE}/pyodide-lock.json`, dest: 'pyodide', transform: withoutPackages },
      ],
    }),
  ],
  root: 'demo',
  base: './',
  resolve: { alias },
  worker: { format: 'es' },
  // Found late, a worker's dependencies would make the dev server reload the page.
  optimizeDeps: { entries: ['index.html', 'tools.worker.ts'] },
  build: { outDir: '../.build/demo', emptyOutDir: true },
};

const tests: ViteUserConfig = {
  resolve: { alias },
  test: { include: ['{src,workers,demo,scripts}/**/*.test.ts'], testTimeout: 60_000 },
};

export default defineConfig(({ mode }) => (mode === 'library' ? library : mode === 'test' ? tests : demo));
