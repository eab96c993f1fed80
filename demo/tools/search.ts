import { defineTool } from 'toolpool/worker';
import { z } from 'zod';
import { serverLog } from './sample-data.js';

export const searchText = defineTool({
  description:
    "Counts the lines that match a JavaScript regex, and gives the first. The default text is the shop's log.",
  input: z.object({
    pattern: z.string(),
    ignoreCase: z.boolean().default(false),
    text: z.string().optional(),
    show: z.int().min(0).max(100).default(5).describe('How many lines to give.'),
  }),
  readOnly: true,
  timeoutMs: 1_500,
  run({ pattern, ignoreCase, text = serverLog, show }) {
    const regex = new RegExp(pattern, ignoreCase ? 'i' : '');
    const lines = text.split(/\r?\n/).filter((line) => regex.test(line));
    return [`Matching lines: ${lines.length}`, ...lines.slice(0, show)].join('\n');
  },
});
