import type { ToolCall } from '../shared/call.js';
import { check } from '../shared/options.js';

export type Chunks<Chunk> = AsyncIterable<Chunk> | Iterable<Chunk>;

export interface ReplyStream<Reply> {
  /** For `pool.run`. Throws if the stream breaks or is stopped. Leaving it early stops the stream. */
  calls: AsyncIterable<ToolCall>;
  /** Always resolves: with what arrived, if the stream did not end well. */
  reply: Promise<Reply>;
}

/** Builds one provider's reply from its chunks. */
export interface Assembler<Reply> {
  /** Takes a chunk, and gives the calls that it made certain, in order. Throws on an error or a foreign chunk. */
  add(chunk: never): ToolCall[];
  /** Whether the provider has said that the reply is over. */
  readonly ended: boolean;
  /** Calls that it gave, and that turned out to be no part of the reply. */
  readonly withdrawn?: ReadonlySet<ToolCall>;
  reply(): Reply;
}

/** Reads `chunks` at once, whoever is listening, so that either half works if the other is ignored. */
export function assemble<Reply>(
  chunks: Chunks<unknown>,
  assembler: Assembler<Reply>,
  callsOf: (reply: Reply) => ToolCall[],
): ReplyStream<Reply> {
  check('chunks', chunks, [
    "an SDK's stream, once awaited",
    (value) => Symbol.asyncIterator in Object(value) || Symbol.iterator in Object(value),
  ]);
  const source = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  const found: ToolCall[] = [];
  const readers: (() => void)[] = [];
  let outcome: 'reading' | 'ended' | { error: unknown } = 'reading';
  let resolveReply: (reply: Reply) => void;
  const reply = new Promise<Reply>((resolve) => (resolveReply = resolve));
  const wake = (): void => readers.splice(0).forEach((resume) => resume());

  function stop(error: unknown): void {
    if (outcome !== 'reading') return;
    outcome = { error };
    resolveReply(assembler.reply());
    wake();
    // The reason to stop is already known, so a source that fails to close adds nothing.
    (async () => source.return?.())().catch(() => {});
  }

  async function read(): Promise<void> {
    for (;;) {
      const step = await source.next();
      if (outcome !== 'reading') return;
      if (step.done) break;
      for (const call of assembler.add(step.value as never)) found.push(call);
      wake();
    }
    // The OpenAI SDK ends a stream that was aborted without throwing.
    if (!assembler.ended) throw new Error('The stream ended before the reply was complete');
    const whole = assembler.reply();
    // A call that looked whole may turn out to be where the reply was cut. `pool.run` looks again at the end.
    const standing = found.filter((call) => !assembler.withdrawn?.has(call));
    for (const [index, call] of callsOf(whole).entries()) {
      if (standing[index]) Object.assign(standing[index], call);
      else found.push(call);
    }
    outcome = 'ended';
    resolveReply(whole);
    wake();
  }
  read().catch(stop);

  // Not a generator, whose `return` would wait behind a pending `next`.
  function iterate(): AsyncIterator<ToolCall> {
    let at = 0;
    return {
      async next() {
        while (at === found.length && outcome === 'reading') await new Promise<void>((resume) => readers.push(resume));
        if (at < found.length) return { value: found[at++]! };
        if (typeof outcome === 'object') throw outcome.error;
        return { done: true, value: undefined };
      },
      async return() {
        stop(new DOMException('The stream was stopped', 'AbortError'));
        return { done: true, value: undefined };
      },
    };
  }
  return { calls: { [Symbol.asyncIterator]: iterate }, reply };
}
