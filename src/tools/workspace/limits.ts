export const MAX_BYTES = 64 * 2 ** 20;
export const MAX_ENTRIES = 10_000;
export const OVER_LIMIT = `The workspace would be over its limit of 64 MiB or ${MAX_ENTRIES} files and folders.`;
