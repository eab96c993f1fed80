// The .js files here run in the frame's worker. They can import nothing: each is one function, as text.
import type { Invocation } from '../../runtime/invocation.js';
import { withResolvers } from '../../shared/async.js';
import { cut } from '../../shared/text.js';
import CALLER from '../sandbox/caller.js?raw';
import { LauncherFrame } from '../sandbox/launcher-frame.js';
import { CALL_LIMITS, FORGED, Relay } from '../sandbox/relay.js';
import { PRELUDE } from '../sandbox/script.js';
import { MAX_BYTES, MAX_ENTRIES } from '../workspace/limits.js';
import { ROOT } from '../workspace/paths.js';
import BOOT from './boot.js?raw';
import type { Distribution } from './distribution.js';
import MIRROR from './mirror.js?raw';
import NOTEBOOK from './notebook.py?raw';
import PRINTED from './printed.js?raw';
import PROBE from './probe.js?raw';
import type { Ending, Notes, Orders } from './protocol.js';
import WORKER from './worker.js?raw';

const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; worker-src blob:; connect-src blob:";
const MAX_MEMORY = 2 ** 31;
/** A nested call has no limit of its own. */
const MAX_PRINTED_CHARS = 1_000_000;

const script = (): string =>
  `${PRELUDE}(${WORKER})({ boot: ${BOOT}, makeCaller: ${CALLER}, makeMirror: ${MIRROR}, makePrinted: ${PRINTED}, makeProbe: ${PROBE} });`;

export interface InterpreterOptions {
  /** What the code may call. */
  tools?: string[];
  nonce?: string;
  /** Hears that it has ended of itself. */
  onLost(): void;
}

/** One Python, in a frame of its own, as the page sees it. */
export class Interpreter {
  readonly #options: InterpreterOptions;
  readonly #frame: LauncherFrame;
  readonly #channel = new MessageChannel();
  #onAnswer?: (answer: unknown) => void;
  /** That of the run that is under way. */
  #relay?: Relay;
  /** Revoked to stop a run, and then made anew. */
  #flag?: string;
  #hasEnded = false;

  constructor(options: InterpreterOptions) {
    this.#options = options;
    this.#frame = new LauncherFrame({ nonce: options.nonce, policy: POLICY });
    this.#channel.port1.onmessage = ({ data }) => this.#onMessage(Object(data));
    this.#channel.port1.onmessageerror = () => this.#lose(new Error(FORGED));
  }

  async start(distribution: Distribution): Promise<void> {
    const { scripts, lock, files } = await distribution.core();
    const { port2 } = this.#channel;
    const urls = await Promise.all(scripts.map((bytes) => this.#frame.makeUrl([bytes], 'text/javascript')));
    this.#flag = await this.#frame.makeUrl();
    await this.#frame.start(script(), port2, [port2]);
    const made = await this.order('start', {
      scripts: urls,
      lock,
      files,
      snapshot: distribution.snapshot,
      notebook: NOTEBOOK,
      flag: this.#flag,
      maxMemory: MAX_MEMORY,
      settings: {
        tools: this.#options.tools,
        calls: CALL_LIMITS,
        workspace: { root: ROOT, maxBytes: MAX_BYTES, maxEntries: MAX_ENTRIES },
      },
    });
    if (made !== undefined) distribution.snapshot = made as Uint8Array | null;
  }

  /** Waits for the answer even after a stop: a call that ends has an interpreter that is free, or else is killed. */
  order<Name extends keyof Orders>(order: Name, value: Orders[Name]): Promise<unknown> {
    const answered = withResolvers<unknown>();
    this.#onAnswer = answered.resolve;
    this.#channel.port1.postMessage({ order, value });
    return this.#watch(answered.promise);
  }

  tell<Name extends keyof Notes>(note: Name, value: Notes[Name]): void {
    this.#channel.port1.postMessage({ note, value });
  }

  async run(code: string, invocation: Invocation): Promise<Ending> {
    const flag = (this.#flag ??= await this.#watch(this.#frame.makeUrl()));
    invocation.throwIfStopped();
    // The flag reaches code that is busy, and the note code that is waiting.
    const stop = (): void => {
      this.#flag = undefined;
      this.#frame.revokeUrl(flag).catch(() => {});
      this.tell('stop', undefined);
    };
    const relay: Relay = new Relay(invocation, this.#options.tools ?? [], {
      // A call that the stop has cancelled must not reach the code as an error that it could catch and go on from.
      reply: (reply) => this.#relay === relay && !invocation.stopped && this.tell('reply', reply),
      onAbuse: (error) => this.#lose(error),
    });
    this.#relay = relay;
    invocation.signal.addEventListener('abort', stop);
    try {
      const limit = Math.min(invocation.job.maxOutputChars, MAX_PRINTED_CHARS);
      return Object(await this.order('run', { code, flag, limit }));
    } finally {
      invocation.signal.removeEventListener('abort', stop);
      this.#relay = undefined;
    }
  }

  end(reason?: Error): void {
    const { port1 } = this.#channel;
    this.#hasEnded = true;
    // Closing a port does not drop the messages that have already come.
    port1.onmessage = port1.onmessageerror = null;
    port1.close();
    this.#frame.remove(reason);
  }

  #watch<Value>(work: Promise<Value>): Promise<Value> {
    return this.#frame.wait(work).catch((thrown: Error) => {
      this.#lose(thrown);
      throw thrown;
    });
  }

  #lose(reason: Error): void {
    if (this.#hasEnded) return;
    this.end(reason);
    this.#options.onLost();
  }

  #onMessage(message: Record<string, unknown>): void {
    const onAnswer = this.#onAnswer;
    if (typeof message.lost === 'string') return this.#lose(new Error(cut(message.lost, 1_000)));
    if ('call' in message && this.#relay) return this.#relay.take(message.call);
    if (!('answer' in message) || !onAnswer) return this.#lose(new Error(FORGED));
    this.#onAnswer = undefined;
    onAnswer(message.answer);
  }
}
