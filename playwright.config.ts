import { defineConfig } from '@playwright/test';
import { findChromium, QUIET_FLAGS } from './scripts/find-chromium.mjs';

export default defineConfig({
  testDir: 'e2e',
  projects: [
    { name: 'main', testMatch: '*.spec.ts' },
    { name: 'chaos', testMatch: 'chaos.spec.ts' },
    { name: 'engines', testMatch: 'engines.check.ts' },
    {
      name: 'firefox',
      testMatch: ['conversation', 'bridges', 'langchain', 'ag-ui', 'channels'].map((name) => `${name}.spec.ts`),
      grepInvert: /@devtools/,
      use: { engine: 'firefox' },
    },
    { name: 'install', testMatch: ['install*.check.ts', 'next.check.ts'] },
    { name: 'model', testMatch: 'model*.check.ts' },
  ],
  globalSetup: './e2e/build-pages.mjs',
  // Tests that spin a core would starve each other.
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 30_000 },
  forbidOnly: !!process.env.CI,
  reporter: 'list',
  use: {
    launchOptions: { executablePath: findChromium(), args: [...QUIET_FLAGS, '--allow-loopback-in-peer-connection'] },
  },
});
