// Users allow the frame's script by its hash, which docs/sandbox.md gives: any edit to frame.js breaks their CSP.
import FRAME from './frame.js?raw';

const CSP = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:";
const PING_MS = 250;
const MAX_MISSED_PINGS = 12;

export const BLOCKED =
  "The sandbox could not start. The page's Content Security Policy must allow its script and worker.";
const CRASHED = 'The sandbox crashed, most likely because the code ran out of memory. Use less at once.';

type Report = { kind: 'alive' | 'blocked' } | { kind: 'returned' | 'failed'; text: string };

interface FrameOptions {
  signal: AbortSignal;
  /** Longest text to give back. */
  limit: number;
  nonce?: string;
}

/** Runs a script in a worker of a new sandboxed frame, and gives the text that it answers with. */
export function runInFrame(script: string, { signal, limit, nonce }: FrameOptions): Promise<string> {
  signal.throwIfAborted();
  const frame = document.createElement('iframe');
  const { port1, port2 } = new MessageChannel();
  const finished = new AbortController();
  let pinging: ReturnType<typeof setInterval> | undefined;

  const outcome = new Promise<string>((resolve, reject) => {
    let missed = 0;
    let silence = BLOCKED;
    // A frame that dies fires no event. Pings are counted, not timed: a hidden or blocked page runs few timers.
    const ping = (): void => (missed++ < MAX_MISSED_PINGS ? port1.postMessage(0) : reject(new Error(silence)));
    port1.onmessage = ({ data }: MessageEvent<Report>) => {
      [missed, silence] = [0, CRASHED];
      if (data.kind === 'returned') resolve(data.text);
      else if (data.kind !== 'alive') reject(new Error(data.kind === 'failed' ? data.text : BLOCKED));
    };
    frame.onload = () => {
      frame.onload = null;
      frame.contentWindow!.postMessage({ script, limit }, '*', [port2]);
      ping();
      pinging = setInterval(ping, PING_MS);
    };
    signal.addEventListener('abort', () => reject(signal.reason), { signal: finished.signal });

    frame.sandbox.add('allow-scripts');
    frame.style.display = 'none';
    const policy = `<meta http-equiv="Content-Security-Policy" content="${CSP}">`;
    frame.srcdoc = `${policy}<script${nonce ? ` nonce="${nonce}"` : ''}>${FRAME}</script>`;
    // Outside the body, which a framework may empty.
    document.documentElement.append(frame);
  });

  return outcome.finally(() => {
    finished.abort();
    clearInterval(pinging);
    port1.close();
    frame.remove();
  });
}
