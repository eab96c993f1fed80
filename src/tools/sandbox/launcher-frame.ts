// Users allow the frame's script by its hash, which docs/sandbox.md gives: any edit to launcher.js breaks their CSP.
// So it decides nothing. It obeys only in a sandbox, so that the hash is of no use to a script injected into the page.
import { withResolvers } from '../../shared/async.js';
import LAUNCHER from './launcher.js?raw';
import { BLOCKED, SandboxedFrame, type FrameOptions } from './sandboxed-frame.js';

const MAX_ERROR_CHARS = 10_000;

/** Answers the order `id`. Without one it answers a ping, or tells of an error that nothing caught. */
interface Report {
  id?: number;
  value?: unknown;
  error?: string;
}

/** A sandboxed frame that starts workers, and makes and revokes blob URLs. An uncaught error in a worker ends it. */
export class LauncherFrame {
  readonly #frame: SandboxedFrame<Report>;
  readonly #unanswered = new Map<number, (report: Report) => void>();
  #lastId = 0;

  constructor(options: FrameOptions) {
    this.#frame = new SandboxedFrame({ text: LAUNCHER, onMessage: (report) => this.#onReport(report) }, options);
  }

  /** A URL that the frame's workers can load. In Chromium only the frame can revoke one so that a busy worker notices. */
  makeUrl(parts: BlobPart[] = [], type = ''): Promise<string> {
    return this.#order('makeUrl', [parts, { type }]);
  }

  revokeUrl(url: string): Promise<void> {
    return this.#order('revokeUrl', [url]);
  }

  /**
   * Starts a worker, whose first message is `message`. The page hears from it only through a port in that. Chromium
   * starts no module worker in a sandbox, but a classic one can `import()` what the policy allows.
   */
  async start(script: string, message: unknown, transfer: Transferable[], options?: WorkerOptions): Promise<void> {
    const url = await this.makeUrl([script], 'text/javascript');
    await this.#order('start', [url, url, options, MAX_ERROR_CHARS]);
    await this.#order('post', [url, message, transfer], transfer);
  }

  /** Settles as `work` does, unless the frame ends or `signal` aborts first. */
  wait<Value>(work: Promise<Value>, signal?: AbortSignal): Promise<Value> {
    return this.#frame.wait(work, signal);
  }

  remove(reason?: Error): void {
    this.#frame.remove(reason);
  }

  async #order<Value>(order: string, args: unknown[], transfer?: Transferable[]): Promise<Value> {
    const id = ++this.#lastId;
    const answered = withResolvers<Report>();
    this.#frame.post({ id, order, args }, transfer);
    this.#unanswered.set(id, answered.resolve);
    const { value, error } = await this.wait(answered.promise).finally(() => this.#unanswered.delete(id));
    if (error !== undefined) throw new Error(`The sandbox failed: ${error}`);
    return value as Value;
  }

  #onReport(report: Report): void {
    if (report.id !== undefined) this.#unanswered.get(report.id)?.(report);
    // A worker whose script was not let in fails with no message.
    else if (report.error !== undefined) this.remove(new Error(report.error || BLOCKED));
  }
}
