import { serveTools } from 'toolpool/worker';
import { z } from 'zod';

/** Reports each run as progress, which shows that the tool's own code was reached. */
const tool = (description, fields, run, flags = {}) => ({
  description,
  input: z.object(fields),
  run: (args, { progress }) => (progress(args), run(args)),
  ...flags,
});
const spin = () => {
  for (;;);
};

serveTools({
  add: tool('Adds a and b.', { a: z.number(), b: z.number() }, ({ a, b }) => a + b, { readOnly: true }),
  // With a default, a call that lost its arguments to a token limit would still be valid.
  write_a_note: tool('Saves a text.', { text: z.string().default('') }, () => 'Saved.'),
  open: tool('Opens a door.', { door: z.number() }, () => Promise.reject(new Error('It is locked'))),
  count: tool('Counts up to n.', { n: z.number() }, spin, { timeoutMs: 200 }),
  search: tool('Searches a page.', { page: z.number() }, spin),
});
