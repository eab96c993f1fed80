import { parseWhole } from '../shared/json.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { check, checkOptions, COUNT, FUNCTION, isObject, OBJECT } from '../shared/options.js';
import { fit, SAFE_MESSAGE_BYTES } from './fit.js';
import { translatorOf, type Link, type Protocol } from './protocol.js';
import { Session } from './session.js';

interface Listenable {
  addEventListener(type: string, listener: (event: Event) => void): void;
  removeEventListener(type: string, listener: (event: Event) => void): void;
}

/** An `RTCDataChannel`, a `WebSocket`, or anything with their `message`, `close` and `error` events. */
export interface Transport extends Listenable {
  send(text: string): unknown;
  readonly readyState?: string | number;
}

export interface ChannelOptions {
  /** Hears of a send that failed, and of a failure that escalated. Default: `console.error`. */
  onError?: (error: unknown) => void;
  /** The longest message, in UTF-8 bytes. Default: no limit on a `WebSocket`, and otherwise 65,535. */
  maxMessageBytes?: number;
  /** A data channel's `RTCPeerConnection`. When that fails, the data channel itself says nothing. */
  connection?: Listenable & { readonly connectionState: string };
}

/** Runs the tool calls that come over a live connection, and sends their results back. */
export function attachChannel(
  pool: AnyPool,
  transport: Transport,
  protocol: Protocol,
  options: ChannelOptions = {},
): { close(): void } {
  if (isObject(transport) && 'sendToolResponse' in transport && !transport.send) {
    throw new TypeError(
      'A session of @google/genai is no transport. Open it with geminiLive.connect(pool, ai.live, …)',
    );
  }
  check('transport.send', transport?.send, FUNCTION);
  check('protocol', protocol, ['one such as geminiLive(), once called', isObject]);
  checkOptions(options, { onError: FUNCTION, maxMessageBytes: COUNT, connection: OBJECT });
  const {
    onError = console.error,
    maxMessageBytes = 'url' in transport ? Infinity : SAFE_MESSAGE_BYTES,
    connection,
  } = options;
  const translator = translatorOf(protocol);
  const session = new Session(pool, { onError, longestCallMs: translator.longestCallMs });
  let closed = false;

  async function send(message: object): Promise<void> {
    try {
      // A WebSocket that is closing drops what it is sent, without a word.
      if (![undefined, 'open', 1].includes(transport.readyState)) throw new Error('The transport is not open');
      await transport.send(JSON.stringify(message));
    } catch (cause) {
      onError(new Error('A message for the engine could not be sent', { cause }));
    }
  }

  const link: Link = {
    start: (call, toMessage, deliver = link.send) =>
      session.start(call, (result) => deliver(toMessage(fit(result, toMessage, maxMessageBytes)))),
    cancel: (id) => session.cancel(id),
    stop: (id) => session.stop(id),
    stopAll: () => session.stopAll(),
    send: (message) => void (closed || send(message)),
  };
  const read = translator.open(link);

  // Gemini sends its JSON in binary frames. A Blob takes time to read, and what follows must not overtake it.
  let inbox = Promise.resolve();
  function onMessage(event: Event): void {
    const { data } = event as MessageEvent;
    inbox = inbox
      .then(async () => {
        // Other traffic, such as audio, may share the transport.
        const message = parseWhole(typeof data === 'string' ? data : await new Blob([data]).text());
        if (message && !closed) read(message);
      })
      .catch(onError);
  }

  function onConnectionChange(): void {
    if (['failed', 'closed'].includes(connection!.connectionState)) close();
  }

  function listen(method: keyof Listenable): void {
    transport[method]('message', onMessage);
    transport[method]('close', close);
    transport[method]('error', close);
    connection?.[method]('connectionstatechange', onConnectionChange);
  }

  function close(): void {
    closed = true;
    listen('removeEventListener');
    session.cancelAll();
  }

  listen('addEventListener');
  return { close };
}
