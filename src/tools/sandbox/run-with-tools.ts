import type { Invocation } from '../../runtime/invocation.js';
import { withResolvers } from '../../shared/async.js';
import { LauncherFrame } from './launcher-frame.js';
import { CALL_LIMITS, FORGED, Relay } from './relay.js';
import type { RunOptions } from './run-in-frame.js';

/** As `runInFrame`, for a script that may call the tools in `names`. Its worker talks straight to the page. */
export async function runWithTools(
  script: string,
  names: string[],
  invocation: Invocation,
  { signal, limit, nonce }: RunOptions,
): Promise<string> {
  signal.throwIfAborted();
  const frame = new LauncherFrame({ nonce });
  const { port1, port2 } = new MessageChannel();
  const answered = withResolvers<{ failed: unknown; text: string }>();
  const relay = new Relay(invocation, names, { reply: (reply) => port1.postMessage(reply), onAbuse: end });

  function hangUp(): void {
    // Closing a port does not drop the messages that have already come.
    port1.onmessage = port1.onmessageerror = null;
    port1.close();
  }
  function end(reason?: Error): void {
    hangUp();
    frame.remove(reason);
  }

  port1.onmessageerror = () => end(new Error(FORGED));
  port1.onmessage = ({ data }) => {
    if (typeof data?.text !== 'string') return relay.take(data);
    hangUp();
    answered.resolve(data);
  };
  port1.postMessage({ names, limits: CALL_LIMITS });

  try {
    await frame.wait(frame.start(script, port2, [port2]), signal);
    const { failed, text } = await frame.wait(answered.promise, signal);
    if (failed) throw new Error(text.slice(0, limit));
    return text.slice(0, limit);
  } finally {
    end();
  }
}
