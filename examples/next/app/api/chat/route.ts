import { convertToModelMessages, stepCountIs, streamText, tool, type UIMessage } from 'ai';
import { aiSdkDeclarations } from 'toolpool/ai-sdk';
import { z } from 'zod';
import { tools as browserTools } from '../../../tools/definitions';
import { model } from '../../model';

const tools = {
  ...aiSdkDeclarations(browserTools),
  server_time: tool({
    description: "Gives the server's time.",
    inputSchema: z.object({}),
    execute: () => new Date().toISOString(),
  }),
};

export async function POST(request: Request): Promise<Response> {
  const { messages }: { messages: UIMessage[] } = await request.json();
  const result = streamText({
    model,
    tools,
    messages: await convertToModelMessages(messages, { tools }),
    stopWhen: stepCountIs(5),
    abortSignal: request.signal,
  });
  return result.toUIMessageStreamResponse();
}
