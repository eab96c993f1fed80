import { readFileSync } from 'node:fs';

/** A page's blocks in one language. One whose first line is a comment such as `// agent.ts` has that name. */
export function examplesIn(page, language = 'ts') {
  const blocks = readFileSync(page, 'utf8').matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'));
  return [...blocks].map(([, code], index) => ({
    name: /^(?:\/\/|<!--) ([\w.-]+\.(?:ts|js|html))(?: -->)?\n/.exec(code)?.[1] ?? `example-${index + 1}.${language}`,
    code,
  }));
}
