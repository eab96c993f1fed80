import { withResolvers } from '../../shared/async.js';
// Users allow the frame's script by its hash, which docs/sandbox.md gives: any edit to frame.js breaks their CSP.
import FRAME from './frame.js?raw';
import { BLOCKED, SandboxedFrame } from './sandboxed-frame.js';

type Report = { kind: 'alive' } | { kind: 'blocked' | 'returned' | 'failed'; text: string };

export interface RunOptions {
  signal: AbortSignal;
  /** Longest text to give back. */
  limit: number;
  nonce?: string;
}

/** Runs a script in a worker of a new sandboxed frame, and gives the text that it answers with. */
export async function runInFrame(script: string, { signal, limit, nonce }: RunOptions): Promise<string> {
  signal.throwIfAborted();
  const ended = withResolvers<Report & { text: string }>();
  const onMessage = (report: Report): void => {
    if (report.kind !== 'alive') ended.resolve(report);
  };
  const frame = new SandboxedFrame({ text: FRAME, greeting: { script, limit }, onMessage }, { nonce });
  const { kind, text } = await frame.wait(ended.promise, signal).finally(() => frame.remove());
  if (kind === 'returned') return text;
  throw new Error(kind === 'failed' ? text : BLOCKED);
}
