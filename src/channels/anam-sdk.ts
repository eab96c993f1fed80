import type { ToolResult } from '../shared/call.js';
import { LONGEST_CALL_MS, toolResult } from './anam.js';
import { emitOutcomesOnce } from './anam-outcomes.js';
import { fit, SAFE_MESSAGE_BYTES } from './fit.js';
import { Session } from './session.js';
import type { AnyPool } from '../shared/tool-pool.js';

interface Started {
  sessionId: string;
  toolCallId: string;
  toolName: string;
  toolType: string;
  arguments: object;
  userActionCorrelationId: string;
  timestampUserAction: string;
}

interface Handler {
  onStart(call: Started): Promise<string | void>;
  onComplete(): Promise<void>;
  onFail(call: Pick<Started, 'sessionId' | 'toolCallId'>): Promise<void>;
}

/** A client of `@anam-ai/js-sdk`. Its event names are an enum, which cannot be named without the SDK. */
interface AnamClient {
  registerToolCallHandler(name: string, handler: Handler): () => void;
  addListener(event: never, listener: never): void;
  removeListener(event: never, listener: never): void;
}

/** Cuts a result so that the message which the SDK makes of it fits the data channel. */
function fitForSdk(call: Started, result: ToolResult): ToolResult {
  const started = {
    session_id: call.sessionId,
    tool_call_id: call.toolCallId,
    user_action_correlation_id: call.userActionCorrelationId,
    timestamp_user_action: call.timestampUserAction,
  };
  return fit(result, (shorter) => toolResult(started, shorter), SAFE_MESSAGE_BYTES - 'Error in handler: '.length);
}

/** Registers the pool's tools as an Anam client's tool handlers. Gives the function that undoes it. */
export async function registerWithAnam(pool: AnyPool, client: AnamClient): Promise<() => void> {
  const tools = await pool.tools();
  let current: { id: string; session: Session } | undefined;

  function close(): void {
    current?.session.cancelAll();
    current = undefined;
  }

  /** The SDK passes on only the active session's events, so another id means that the last session is over. */
  function sessionFor(id: string): Session {
    if (current?.id !== id) close();
    current ??= { id, session: new Session(pool, { onError: console.error, longestCallMs: LONGEST_CALL_MS }) };
    return current.session;
  }

  const handler: Handler = {
    // The SDK sends a result whenever this settles, even to a later session. For a call that is repeated or
    // cancelled, it never does.
    onStart: (call) =>
      new Promise((resolve, reject) => {
        if (call.toolType !== 'client') return resolve();
        const { toolCallId: id, toolName: name, arguments: args } = call;
        sessionFor(call.sessionId).start({ id, name, arguments: args }, (result) => {
          const { status, content } = fitForSdk(call, result);
          if (status === 'ok') resolve(content);
          else reject(new Error(content));
        });
      }),
    // The SDK emits `TOOL_CALL_COMPLETED` for a result only if its handler has this.
    onComplete: async () => {},
    onFail: async ({ sessionId, toolCallId }) => sessionFor(sessionId).cancel(toolCallId),
  };

  const removers = tools.map(({ name }) => client.registerToolCallHandler(name, handler));
  const names = new Set(tools.map(({ name }) => name));
  const restoreEvents = emitOutcomesOnce(
    client,
    ({ toolType, toolName }) => toolType === 'client' && names.has(toolName),
    ({ sessionId, toolCallId }) => current?.id === sessionId && current.session.isRunning(toolCallId),
  );
  client.addListener('CONNECTION_CLOSED' as never, close as never);
  return () => {
    for (const remove of removers.splice(0)) remove();
    restoreEvents();
    client.removeListener('CONNECTION_CLOSED' as never, close as never);
    close();
  };
}
