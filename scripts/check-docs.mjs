// Type-checks every example in the README and the manual against the built package and the real SDKs.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { examplesIn } from './markdown.mjs';

const pages = ['README.md', ...readdirSync('docs').flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : []))];
// Every page may import the README's tools.
const tools = examplesIn('README.md').find(({ name }) => name === 'tools.ts');

rmSync('.build/docs', { recursive: true, force: true });
for (const page of pages) {
  const folder = `.build/docs/${basename(page, '.md')}`;
  mkdirSync(folder, { recursive: true });
  for (const { name, code } of [tools, ...examplesIn(page)]) writeFileSync(`${folder}/${name}`, code);
}
process.exitCode = spawnSync('npx tsc -p scripts/docs', { shell: true, stdio: 'inherit' }).status;
