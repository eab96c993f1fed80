// A chat route made of the AI SDK's real server half, around a scripted model.
import { aiSdkDeclarations } from '../entries/ai-sdk.js';

const USAGE = { inputTokens: { total: 0 }, outputTokens: { total: 0 } };

export const call = (toolName, input = {}, toolCallId = toolName) => ({
  type: 'tool-call',
  toolCallId,
  toolName,
  input: typeof input === 'string' ? input : JSON.stringify(input),
});
export const finish = (unified) => ({ type: 'finish', finishReason: { unified }, usage: USAGE });

const DONE = [
  { type: 'text-start', id: 't' },
  { type: 'text-delta', id: 't', delta: 'Done.' },
  { type: 'text-end', id: 't' },
  finish('stop'),
];

/** Each of `replies` lists a model's chunks, among which a promise is a pause. After them the model says `Done.` */
export function chatServer(ai, tools, replies, ownTools = {}) {
  const prompts = [];
  const requests = [];
  const model = {
    specificationVersion: 'v3',
    provider: 'script',
    modelId: 'script',
    supportedUrls: {},
    async doStream({ prompt }) {
      const chunks = replies[prompts.push(prompt) - 1] ?? DONE;
      async function* stream() {
        for (const chunk of chunks) {
          if (chunk instanceof Promise) await chunk;
          else yield chunk;
        }
        if (chunks.at(-1).type !== 'finish') yield finish('tool-calls');
      }
      return { stream: ReadableStream.from(stream()) };
    },
  };
  const declared = { ...aiSdkDeclarations(tools), ...ownTools };
  const transport = {
    async sendMessages({ messages, body }) {
      const sent = JSON.parse(JSON.stringify(messages));
      requests.push({ messages: sent, body });
      const history = await ai.convertToModelMessages(await ai.validateUIMessages({ messages: sent }), {
        tools: declared,
      });
      return ai.streamText({ model, tools: declared, messages: history, onError() {} }).toUIMessageStream();
    },
    reconnectToStream: async () => null,
  };
  /** The results in the model's latest prompt. */
  const heard = () =>
    prompts.at(-1).flatMap(({ role, content }) => (role === 'tool' ? content.map((part) => part.output) : []));
  return { transport, requests, heard };
}
