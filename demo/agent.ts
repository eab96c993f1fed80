import { BatchError, type RunOptions, type ToolCall, type ToolInfo, type ToolPool, type ToolResult } from 'toolpool';

const MAX_STEPS = 20;

/** A provider's client, with the toolpool format that reads it. */
export interface Model<Message, Chunk, Reply> {
  format: {
    stream(chunks: AsyncIterable<Chunk>): { calls: AsyncIterable<ToolCall>; reply: Promise<Reply> };
    messages(reply: Reply, results: ToolResult[]): Message[];
  };
  request(history: Message[], tools: ToolInfo[], signal: AbortSignal): Promise<AsyncIterable<Chunk>>;
  textOf(chunk: Chunk): string;
}

export interface AgentOptions<Message> extends RunOptions {
  signal: AbortSignal;
  onText(text: string): void;
  onStep(messages: Message[], results: ToolResult[]): void;
}

/** Lets the model talk and call tools until it is done. However that ends, `history` is left valid. */
export async function runAgent<Message, Chunk, Reply>(
  pool: Pick<ToolPool, 'run' | 'tools'>,
  model: Model<Message, Chunk, Reply>,
  history: Message[],
  { onText, onStep, ...options }: AgentOptions<Message>,
): Promise<void> {
  async function* showText(chunks: AsyncIterable<Chunk>): AsyncIterable<Chunk> {
    for await (const chunk of chunks) {
      onText(model.textOf(chunk));
      yield chunk;
    }
  }

  for (let step = 0; step < MAX_STEPS; step++) {
    const chunks = await model.request(history, await pool.tools(), options.signal);
    const { calls, reply } = model.format.stream(showText(chunks));

    let interruption: BatchError | undefined;
    const results = await pool.run(calls, options).catch((error: unknown) => {
      if (!(error instanceof BatchError)) throw error;
      // A failed call is for the model to deal with. Stop and a broken stream are for the user.
      if (!error.failure) interruption = error;
      return error.results;
    });

    const messages = model.format.messages(await reply, results);
    history.push(...messages);
    onStep(messages, results);
    if (interruption) throw interruption;
    if (results.length === 0) return;
  }
  throw new Error(`The model was still calling tools after ${MAX_STEPS} steps.`);
}
