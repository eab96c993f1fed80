import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const { exports } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));

/** Each public name, such as `toolpool/worker`, with its source file. */
export const entries = Object.entries(exports)
  .filter(([, target]) => target.default)
  .map(([name, target]) => ({
    name: `toolpool${name.slice(1)}`,
    source: fileURLToPath(new URL(target.default.replace(/^\.\/dist\/(.*)\.js$/, '../$1.ts'), import.meta.url)),
  }));

/** Lets the demo and the tests import the source by its public names. */
export const alias = entries.map(({ name, source }) => ({ find: new RegExp(`^${name}$`), replacement: source }));
