import OpenAI from 'openai';
import { BatchError } from 'toolpool';
import { openaiChat, openaiResponses } from 'toolpool/openai';

export const client = new OpenAI({
  baseURL: `${location.origin}/model`,
  apiKey: 'none',
  dangerouslyAllowBrowser: true,
});

const request = { model: 'stand-in' };

/** Each of the SDK's helpers that adds parsed copies to its reply, with the format that reads it. */
const HELPERS = {
  'chat.completions.parse': [
    openaiChat,
    (messages, [tool]) =>
      client.chat.completions.parse({
        ...request,
        messages,
        tools: [{ ...tool, function: { ...tool.function, strict: true } }],
      }),
  ],
  'responses.parse': [openaiResponses, (input, tools) => client.responses.parse({ ...request, input, tools })],
};

/** Answers one turn of calls. Gives the first reply as text, and how each of the two replies ended. */
export async function parsedRound(helper, pool, script) {
  const [format, ask] = HELPERS[helper];
  const tools = format.declare(await pool.tools());
  const history = [{ role: 'user', content: JSON.stringify(script) }];
  const reply = await ask(history, tools);
  history.push(...format.messages(reply, await pool.run(format.calls(reply))));
  return [JSON.stringify(reply), format.ending(reply), format.ending(await ask(history, tools))];
}

/** Goes on until the model stops calling tools, or the batch is aborted. */
export async function converse(pool, messages, signal) {
  const tools = openaiChat.declare(await pool.tools());
  for (;;) {
    const reply = await client.chat.completions.create({ ...request, messages, tools });
    try {
      const results = await pool.run(openaiChat.calls(reply), { signal });
      messages.push(...openaiChat.messages(reply, results));
      if (openaiChat.ending(reply) === 'done') return reply.choices[0].message.content;
    } catch (error) {
      if (!(error instanceof BatchError)) throw error;
      messages.push(...openaiChat.messages(reply, error.results));
      return error.name;
    }
  }
}
