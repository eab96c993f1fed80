import type { Rule } from '../../shared/options.js';

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:";
const PING_MS = 250;
const MAX_MISSED_PINGS = 12;

export const BLOCKED =
  "The sandbox could not start. The page's Content Security Policy must allow its script and worker.";
const CRASHED = 'The sandbox crashed, most likely because the code ran out of memory. Use less at once.';
const REMOVED = 'The sandbox was closed.';

/** For a `nonce` option, which is written into the frame's HTML. */
export const NONCE: Rule = ['base64 text', (value) => typeof value === 'string' && /^[\w+/=-]+$/.test(value)];

export interface FrameOptions {
  /** The page's CSP nonce. */
  nonce?: string;
  /** The frame's own CSP, which applies on top of the page's. Default: nothing but a `blob:` worker. */
  policy?: string;
}

export interface FrameScript<Message> {
  /** Is sent `greeting` with a port, and must answer the ping `0` on that port. */
  text: string;
  greeting?: unknown;
  onMessage(message: Message): void;
}

/** A hidden frame with an origin of its own. It lives until it is removed or stops answering. */
export class SandboxedFrame<Message> {
  readonly #element = document.createElement('iframe');
  readonly #port: MessagePort;
  /** How to reject each `wait` that is under way. */
  readonly #waits = new Set<(reason: Error) => void>();
  #pinging?: ReturnType<typeof setInterval>;
  #missedPings = 0;
  #phase: 'loading' | 'loaded' | 'answering' = 'loading';
  #endReason?: Error;

  constructor({ text, greeting, onMessage }: FrameScript<Message>, { nonce, policy = POLICY }: FrameOptions) {
    const element = this.#element;
    element.sandbox.add('allow-scripts');
    element.style.display = 'none';
    const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
    element.srcdoc = `${meta}<script${nonce ? ` nonce="${nonce}"` : ''}>${text}</script>`;

    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = ({ data }) => {
      this.#phase = 'answering';
      this.#missedPings = 0;
      onMessage(data);
    };
    element.onload = () => {
      element.onload = null;
      element.contentWindow!.postMessage(greeting, '*', [port2]);
      this.#phase = 'loaded';
      this.#ping();
    };
    // Outside the body, which a framework may empty.
    document.documentElement.append(element);
  }

  /** May be called before the frame has loaded. */
  post(message: unknown, transfer: Transferable[] = []): void {
    this.#port.postMessage(message, transfer);
  }

  /**
   * Settles as `work` does, unless the frame ends or `signal` aborts first. The frame is pinged only during a wait, so
   * an idle one runs no timer.
   */
  async wait<Value>(work: Promise<Value>, signal?: AbortSignal): Promise<Value> {
    let interrupt!: (reason: unknown) => void;
    const interrupted = new Promise<never>((_resolve, reject) => (interrupt = reject));
    const onAbort = (): void => interrupt(signal!.reason);
    if (signal?.aborted) onAbort();
    if (this.#endReason) interrupt(this.#endReason);

    signal?.addEventListener('abort', onAbort);
    if (this.#waits.size === 0) this.#pinging = setInterval(() => this.#ping(), PING_MS);
    this.#waits.add(interrupt);
    try {
      return await Promise.race([interrupted, work]);
    } finally {
      signal?.removeEventListener('abort', onAbort);
      this.#waits.delete(interrupt);
      if (this.#waits.size === 0) clearInterval(this.#pinging);
    }
  }

  /** Ends all that runs in the frame. Every wait, present or future, rejects with `reason`. */
  remove(reason = new Error(REMOVED)): void {
    this.#endReason ??= reason;
    this.#port.close();
    this.#element.remove();
    for (const interrupt of this.#waits) interrupt(this.#endReason);
  }

  /** A frame that dies fires no event. Pings are counted, not timed: a hidden or blocked page runs few timers. */
  #ping(): void {
    if (this.#phase === 'loading') return;
    if (this.#missedPings++ < MAX_MISSED_PINGS) this.post(0);
    else this.remove(new Error(this.#phase === 'answering' ? CRASHED : BLOCKED));
  }
}
