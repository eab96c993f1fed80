import { defineTool } from 'toolpool/worker';
import { z } from 'zod';

/** As grep splits it: a final newline ends the last line, and starts no other. */
function linesOf(bytes: Uint8Array): string[] {
  const lines = new TextDecoder().decode(bytes).split('\n');
  return lines.at(-1) ? lines : lines.slice(0, -1);
}

export const searchText = defineTool({
  description: "Counts the lines of the workspace's files that match a JavaScript regex, and gives the first.",
  input: z.object({
    pattern: z.string(),
    flags: z.string().default('').describe('Such as i, to ignore case.'),
    path: z.string().default('.').describe('A file or folder. The default is every file.'),
    show: z.int().min(0).max(100).default(5).describe('How many lines to give.'),
  }),
  readOnly: true,
  timeoutMs: 10_000,
  async run({ pattern, flags, path, show }, { call }) {
    const regex = new RegExp(pattern, flags);
    const files = await call<Record<string, Uint8Array>>('workspace_read', { paths: [path] });
    // `search` starts each line afresh, where `test` with the flag g would go on from the last match.
    const found = Object.entries(files)
      .map(([name, bytes]) => ({ name, lines: linesOf(bytes).filter((line) => line.search(regex) >= 0) }))
      .filter(({ lines }) => lines.length);

    const total = found.reduce((sum, { lines }) => sum + lines.length, 0);
    const where = found.map(({ name, lines }) => `${lines.length} in ${name}`).join(', ');
    const first = found.flatMap(({ lines }) => lines.slice(0, show)).slice(0, show);
    return [`Matching lines: ${total}${where && ` (${where})`}`, ...first].join('\n');
  },
});
