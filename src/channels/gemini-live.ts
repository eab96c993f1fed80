import { answer, declare, toCall, type FunctionCall } from '../shared/gemini-wire.js';
import { isObject, isText } from '../shared/options.js';
import { listOr, toProtocol, type Protocol } from './protocol.js';

/** Gemini's Live API. */
export function geminiLive(): Protocol {
  return toProtocol({
    open: (link) => (message) => {
      const { toolCall, toolCallCancellation } = message;
      for (const call of listOr(Object(toolCall).functionCalls).filter(isObject) as FunctionCall[]) {
        const id = isText(call.id) ? call.id : undefined;
        link.start(toCall(call), (result) => ({ toolResponse: { functionResponses: [answer(id, result)] } }));
      }
      for (const id of listOr(Object(toolCallCancellation).ids).filter(isText)) link.cancel(id);
    },
  });
}

/** The `tools` of a session. */
geminiLive.declare = declare;
