import { isObject } from '../shared/options.js';
import { Recent } from './recent.js';

const REMEMBERED_CALLS = 2_048;

export interface AnamCall {
  sessionId: string;
  toolCallId: string;
  toolName: string;
  toolType: string;
}

interface Emitter {
  emit(event: string, ...payloads: unknown[]): void;
}

/**
 * Lets an Anam client's listeners hear one outcome of each call that `isOurs`. Gives the function that undoes it.
 *
 * The SDK emits an outcome when a handler settles, and twice more if the engine reports it too. Nothing public holds
 * those back, so this wraps the client's private emitter. A client that has none is left as it is.
 */
export function emitOutcomesOnce(
  client: object,
  isOurs: (call: AnamCall) => boolean,
  isRunning: (call: AnamCall) => boolean,
): () => void {
  const emitter = (client as { publicEventEmitter?: Emitter }).publicEventEmitter;
  if (typeof emitter?.emit !== 'function') return () => {};
  const { emit } = emitter;
  const heard = new Recent<true>(REMEMBERED_CALLS);
  let isUndone = false;

  const emitOnce: Emitter['emit'] = (event, ...payloads) => {
    const call = payloads[0] as AnamCall;
    const isOutcome = (event === 'TOOL_CALL_COMPLETED' || event === 'TOOL_CALL_FAILED') && isObject(call);
    if (isUndone || !isOutcome || !isOurs(call)) return emit.call(emitter, event, ...payloads);
    // The engine may call a fire-and-forget tool complete while it still runs, and can still fail.
    if (event === 'TOOL_CALL_COMPLETED' && isRunning(call)) return;
    const key = `${call.sessionId} ${call.toolCallId}`;
    if (heard.has(key)) return;
    heard.set(key, true);
    try {
      emit.call(emitter, event, ...payloads);
    } catch (error) {
      // The SDK would take a listener's error for the tool's, and answer the call a second time.
      console.error(error);
    }
  };

  emitter.emit = emitOnce;
  return () => {
    isUndone = true;
    // Another pool's wrapper may be on top of this one, and has to stay.
    if (emitter.emit === emitOnce) emitter.emit = emit;
  };
}
