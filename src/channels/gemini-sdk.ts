import type { FunctionResponse } from '../shared/gemini-wire.js';
import { check, checkOptions, FUNCTION, OBJECT } from '../shared/options.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { attachChannel, type ChannelOptions } from './attach-channel.js';
import type { Protocol } from './protocol.js';

/** The `callbacks` of `@google/genai`'s `live.connect`: the only public way to hear what its session receives. */
interface Callbacks {
  onmessage(message: { toolCall?: unknown; toolCallCancellation?: unknown }): void;
  onerror?: ((event: ErrorEvent) => void) | null;
  onclose?: ((event: CloseEvent) => void) | null;
}

export interface SdkParameters {
  callbacks: Callbacks;
}

export interface SdkSession {
  sendToolResponse(response: { functionResponses: object }): void;
}

/** Opens a session of the SDK, and attaches a channel to it for as long as it is open. */
export async function connectSdk<Parameters extends SdkParameters, Session extends SdkSession>(
  pool: AnyPool,
  live: { connect(parameters: Parameters): Promise<Session> },
  parameters: Parameters,
  protocol: Protocol,
  options: ChannelOptions,
): Promise<Session> {
  check('live.connect', live?.connect, FUNCTION);
  check('parameters', parameters, OBJECT);
  check('callbacks.onmessage', parameters.callbacks?.onmessage, FUNCTION);
  checkOptions(options, {});

  async function send(text: string): Promise<void> {
    const answers: FunctionResponse[] = JSON.parse(text).toolResponse.functionResponses;
    // The SDK wants the key `id` even for a call that came without one. An undefined one is not sent.
    const functionResponses = answers.map((answer) => ({ id: undefined, ...answer }));
    // The SDK hands over its first messages before it hands over the session.
    (await connecting).sendToolResponse({ functionResponses });
  }

  const transport = Object.assign(new EventTarget(), { send });
  const { maxMessageBytes = Infinity } = options;
  const channel = attachChannel(pool, transport, protocol, { ...options, maxMessageBytes });

  const own = parameters.callbacks as Callbacks & { onopen?: (() => void) | null };
  const callbacks: typeof own = {
    onopen: () => own.onopen?.(),
    onmessage(message) {
      const { toolCall, toolCallCancellation } = message;
      if (toolCall || toolCallCancellation) {
        const data = JSON.stringify({ toolCall, toolCallCancellation });
        transport.dispatchEvent(new MessageEvent('message', { data }));
      }
      own.onmessage(message);
    },
    onerror(event) {
      channel.close();
      own.onerror?.(event);
    },
    onclose(event) {
      channel.close();
      own.onclose?.(event);
    },
  };
  const connecting = live.connect({ ...parameters, callbacks });
  connecting.catch(channel.close);
  return connecting;
}
