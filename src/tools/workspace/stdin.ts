import type { CommandContext } from 'just-bash/browser';

/** The interpreter holds a command's input as one character per byte, and its browser build exports no decoder. */
export function readStdin({ stdin }: Pick<CommandContext, 'stdin'>): string {
  const bytes = Uint8Array.from(String(stdin), (byte) => byte.charCodeAt(0));
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
}
