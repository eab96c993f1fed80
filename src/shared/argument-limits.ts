import type { ToolError } from './errors.js';

export const MAX_ARGUMENT_BYTES = 16 * 2 ** 20;
export const MAX_ARGUMENT_LEVELS = 200;

export const TOO_BIG: ToolError = {
  code: 'limit_exceeded',
  message: `The arguments are over the limit of 16 MiB or ${MAX_ARGUMENT_LEVELS} levels. Send less.`,
};

export const notOneObject = (why: string): string =>
  `The arguments must be one complete JSON object (${why}). Correct them and call again.`;
