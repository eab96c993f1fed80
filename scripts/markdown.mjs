import { readFileSync } from 'node:fs';

/** A page's blocks in the languages that a pattern names. One whose first line is such as `// agent.ts` has that name. */
export function examplesIn(page, languages = 'tsx?') {
  const blocks = readFileSync(page, 'utf8').matchAll(new RegExp(`^\`\`\`(${languages})\n(.*?)^\`\`\``, 'gms'));
  return [...blocks].map(([, extension, code], index) => ({
    name:
      /^(?:\/\/|<!--) ([\w.-]+\.(?:tsx?|js|html))(?: -->)?\n/.exec(code)?.[1] ?? `example-${index + 1}.${extension}`,
    code,
  }));
}
