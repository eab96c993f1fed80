import { withResolvers } from '../shared/async.js';
import type { ToolResult } from '../shared/call.js';
import { answer, declare, toCall, type FunctionCall } from '../shared/gemini-wire.js';
import { isObject, isText } from '../shared/options.js';
import type { AnyPool } from '../shared/tool-pool.js';
import type { ChannelOptions } from './attach-channel.js';
import { connectSdk, type SdkParameters, type SdkSession } from './gemini-sdk.js';
import { listOr, textOr, toProtocol, type Link, type Protocol } from './protocol.js';

function open(link: Link): (message: Record<string, unknown>) => void {
  /** By name, the sending of the last answer that has no id. */
  const lastSends = new Map<string, Promise<void>>();

  /** Without ids Gemini pairs by name and order, so an answer waits for those of its name that were called earlier. */
  function inOrder(name: string): (message: object) => void {
    const ready = withResolvers<object>();
    const sending = Promise.all([ready.promise, lastSends.get(name)]).then(([message]) => {
      link.send(message);
      if (lastSends.get(name) === sending) lastSends.delete(name);
    });
    lastSends.set(name, sending);
    return ready.resolve;
  }

  function start(call: FunctionCall): void {
    const id = isText(call.id) ? call.id : undefined;
    // The result has the real tool's name, which may not be the one that Gemini is waiting on.
    const name = textOr(call.name);
    const toMessage = (result: ToolResult): object => ({
      toolResponse: { functionResponses: [answer(id, { ...result, name })] },
    });
    link.start(toCall({ ...call, name }), toMessage, id ? link.send : inOrder(name));
  }

  return ({ toolCall, toolCallCancellation }) => {
    for (const call of listOr(Object(toolCall).functionCalls).filter(isObject)) start(call);
    for (const id of listOr(Object(toolCallCancellation).ids).filter(isText)) link.cancel(id);
  };
}

/** Gemini's Live API. */
export function geminiLive(): Protocol {
  return toProtocol({ open });
}

/** The `tools` of a session. */
geminiLive.declare = declare;

/** `live.connect(parameters)` of `@google/genai`, with the pool answering the session's calls until it closes. */
geminiLive.connect = function connect<Parameters extends SdkParameters, Session extends SdkSession>(
  pool: AnyPool,
  live: { connect(parameters: Parameters): Promise<Session> },
  parameters: NoInfer<Parameters>,
  options: Omit<ChannelOptions, 'connection'> = {},
): Promise<Session> {
  return connectSdk(pool, live, parameters, geminiLive(), options);
};
