import { readFileSync } from 'node:fs';

/** The TypeScript blocks of a page. One whose first line is a comment such as `// agent.ts` has that name. */
export function examplesIn(page) {
  return [...readFileSync(page, 'utf8').matchAll(/^```(tsx?)\n(.*?)^```/gms)].map(([, extension, code], index) => ({
    name: /^\/\/ ([\w.-]+\.tsx?)\n/.exec(code)?.[1] ?? `example-${index + 1}.${extension}`,
    code,
  }));
}
