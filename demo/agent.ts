import { BatchError, type RunOptions, type ToolCall, type ToolInfo, type ToolPool, type ToolResult } from 'toolpool';

const MAX_STEPS = 20;
const MAX_CALLS = 50;

export type Ending = 'calls' | 'continue' | 'done' | 'cut_off' | 'refused' | 'waiting';

/** A provider's client, with the toolpool format that reads it. */
export interface Model<Message, Chunk, Reply> {
  format: {
    stream(chunks: AsyncIterable<Chunk>): { calls: AsyncIterable<ToolCall>; reply: Promise<Reply> };
    calls(reply: Reply): ToolCall[];
    messages(reply: Reply, results: ToolResult[]): Message[];
    ending(reply: Reply): Ending;
  };
  request(history: Message[], tools: ToolInfo[], signal: AbortSignal): Promise<AsyncIterable<Chunk>>;
}

export interface AgentOptions<Message> extends RunOptions {
  signal: AbortSignal;
  onStep(messages: Message[], results: ToolResult[]): void;
}

/** The model did not stop calling tools. */
export class RunawayError extends Error {}

/** Breaks off a reply that has too many calls. Of a broken reply's calls, only `readOnly` ones can have run. */
async function* capped(calls: AsyncIterable<ToolCall>): AsyncIterable<ToolCall> {
  let count = 0;
  for await (const call of calls) {
    if (++count > MAX_CALLS) throw new RunawayError(`The model made over ${MAX_CALLS} calls in one reply.`);
    yield call;
  }
}

/** Lets the model talk and call tools, and says how it ended. Whatever happens, `history` is left valid. */
export async function runAgent<Message, Chunk, Reply>(
  pool: Pick<ToolPool, 'run' | 'tools'>,
  { format, request }: Model<Message, Chunk, Reply>,
  history: Message[],
  { onStep, ...options }: AgentOptions<Message>,
): Promise<Ending> {
  for (let step = 0; step < MAX_STEPS; step++) {
    const stream = format.stream(await request(history, await pool.tools(), options.signal));

    let batchError: BatchError | undefined;
    const results = await pool.run(capped(stream.calls), options).catch((error: unknown) => {
      if (!(error instanceof BatchError)) throw error;
      batchError = error;
      return error.results;
    });

    const reply = await stream.reply;
    // A reply over the cap is left out: a provider may refuse every request that has it.
    const messages = format.calls(reply).length > MAX_CALLS ? [] : format.messages(reply, results);
    history.push(...messages);
    onStep(messages, results);
    // A failed call is for the model to deal with. Stop and a broken stream are for the user.
    if (batchError?.failure) continue;
    if (batchError) throw batchError;
    const ending = format.ending(reply);
    if (ending !== 'calls' && ending !== 'continue') return ending;
  }
  throw new RunawayError(`The model was still calling tools after ${MAX_STEPS} replies.`);
}
