import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { BatchError } from 'toolpool';
import { anthropic } from 'toolpool/anthropic';
import { gemini } from 'toolpool/gemini';
import { openaiChat, openaiResponses } from 'toolpool/openai';

const model = 'stand-in';
const baseURL = `${location.origin}/model`;
const settings = { baseURL, apiKey: 'none', dangerouslyAllowBrowser: true, maxRetries: 0 };
const openai = new OpenAI(settings);
const claude = new Anthropic(settings);
const google = new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl: baseURL } });

const CLIENTS = {
  openaiChat: [
    openaiChat,
    (messages, tools, signal) => openai.chat.completions.create({ model, messages, tools, stream: true }, { signal }),
  ],
  openaiResponses: [
    openaiResponses,
    (input, tools, signal) => openai.responses.create({ model, input, tools, stream: true }, { signal }),
  ],
  anthropic: [
    anthropic,
    (messages, tools, signal) =>
      claude.messages.create({ model, max_tokens: 9, messages, tools, stream: true }, { signal }),
  ],
  'anthropic helper': [
    anthropic,
    (messages, tools, signal) => claude.messages.stream({ model, max_tokens: 9, messages, tools }, { signal }),
  ],
  gemini: [
    gemini,
    (contents, tools, abortSignal) =>
      google.models.generateContentStream({ model, contents, config: { tools, abortSignal } }),
  ],
};

/** Gives `say`, which streams turns until the model stops calling tools, and resolves to its last words or the error's name. */
export function conversation(client, pool, declareOptions) {
  const [format, request] = CLIENTS[client];
  const history = [];
  return async function say(script, signal) {
    const text = typeof script === 'string' ? script : JSON.stringify(script);
    history.push(client === 'gemini' ? { role: 'user', parts: [{ text }] } : { role: 'user', content: text });
    const tools = format.declare(await pool.tools(), declareOptions);
    for (;;) {
      const { calls, reply } = format.stream(await request(history, tools, signal));
      try {
        const results = await pool.run(calls, { signal });
        history.push(...format.messages(await reply, results));
        const last = history.at(-1);
        if (format.ending(await reply) === 'done') return (last.parts ?? last.content).at(-1).text ?? last.content;
      } catch (error) {
        if (!(error instanceof BatchError)) throw error;
        history.push(...format.messages(await reply, error.results));
        return error.name;
      }
    }
  };
}
