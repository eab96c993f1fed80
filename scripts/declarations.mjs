import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const LINK = /^(import|export) (?:type )?{([^}]*)}(?: from '(.*)')?/;
const DECLARATION = /^(export )?(?:declare )?(?:async )?(?:interface|type|class|function|const) (\w+)/;

/** The top-level statements of a `.d.ts` file, without comments. */
function statementsOf(file) {
  const text = readFileSync(file, 'utf8').replace(/^ *\/\*\*.*?\*\/\n/gms, '');
  return text.split(/^(?=\w)/m).map((statement) => statement.trim());
}

const namesIn = (list) => list.replace(/\btype /g, '').match(/\w+/g) ?? [];

/** The names that a `.d.ts` file exports, values and types alike. */
export function exportsOf(file) {
  return statementsOf(file)
    .filter((statement) => statement.startsWith('export '))
    .flatMap((statement) => DECLARATION.exec(statement)?.[2] ?? namesIn(LINK.exec(statement)[2]))
    .sort();
}

/** Adds to `found` the declaration of a name, and of every name of the package's own that it mentions. */
export function declare(file, name, found) {
  for (const statement of statementsOf(file)) {
    const [, , list = '', from] = LINK.exec(statement) ?? [];
    if (from?.startsWith('.') && namesIn(list).includes(name)) declare(resolve(file, from), name, found);
    if (DECLARATION.exec(statement)?.[2] !== name || found.has(statement)) continue;
    found.add(statement);
    for (const word of new Set(statement.match(/\w+/g))) declare(file, word, found);
    for (const [, alias, member] of statement.matchAll(/typeof (\w+)\.(\w+)/g)) {
      const [, source] = new RegExp(`import \\* as ${alias} from '(.*)'`).exec(readFileSync(file, 'utf8')) ?? [];
      if (source) declare(resolve(file, source), member, found);
    }
  }
}

const resolve = (file, specifier) => join(dirname(file), specifier.replace(/\.js$/, '.d.ts'));
