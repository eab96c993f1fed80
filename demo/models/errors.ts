// What can go wrong with a request, beyond the SDKs' own errors, and how to read theirs.

export class SilenceError extends Error {
  constructor(ms: number) {
    super(`The endpoint sent nothing for ${ms / 60_000} minutes.`);
  }
}

/** A success that is no stream of events. The message is the start of its body. */
export class NotAStreamError extends Error {}

/** The history did not fit the model, and a part of it was taken out. */
export class TooLongError extends Error {
  readonly dropped: 'latest' | 'oldest';

  constructor(dropped: TooLongError['dropped'], cause: unknown) {
    super(messageOf(cause), { cause });
    this.dropped = dropped;
  }
}

export const messageOf = (error: unknown): string => String(Object(error).message ?? error);

/** The error and its causes, since the SDKs and the pool wrap what they catch. */
export const chainOf = (error: unknown): Error[] => (error instanceof Error ? [error, ...chainOf(error.cause)] : []);

/** The response's status. An error in mid-stream has none. */
export const statusOf = (error: unknown): number | undefined => Object(error).status;

/** Providers share no code for this, so their words are read. A rate limit may speak of tokens too. */
export function isTooLong(error: unknown): boolean {
  const words = /(prompt|input) (is )?too long|context[ _](length|size|window|limit)|maximum prompt length/i;
  return statusOf(error) === 413 || (statusOf(error) !== 429 && words.test(messageOf(error)));
}
