import OpenAI from 'openai';
import { BatchError } from 'toolpool';
import { openaiChat } from 'toolpool/openai';

export const client = new OpenAI({
  baseURL: `${location.origin}/model`,
  apiKey: 'none',
  dangerouslyAllowBrowser: true,
});

/** Goes on until the model stops calling tools, or the batch is aborted. */
export async function converse(pool, messages, signal) {
  const tools = openaiChat.declare(await pool.tools());
  for (;;) {
    const reply = await client.chat.completions.create({ model: 'stand-in', messages, tools });
    try {
      const results = await pool.run(openaiChat.calls(reply), { signal });
      messages.push(...openaiChat.messages(reply, results));
      if (!results.length) return reply.choices[0].message.content;
    } catch (error) {
      if (!(error instanceof BatchError)) throw error;
      messages.push(...openaiChat.messages(reply, error.results));
      return error.name;
    }
  }
}
