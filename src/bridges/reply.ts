import type { UIMessageChunk } from 'ai';
import { withResolvers } from '../shared/async.js';

const CUT_SHORT = ['length', 'content-filter', 'error', 'interrupted'];

/** One response of the server, and what its chunks tell that the SDK's `onFinish` does not. */
export class Reply {
  /** To the SDK, a stream that just stops is a success. */
  isWhole = false;
  /** Whether the server refused a call in the last step, which the model has yet to hear. */
  hasInvalidCall = false;
  readonly ended = withResolvers<void>();

  read(stream: ReadableStream<UIMessageChunk>, onChunk?: () => void): ReadableStream<UIMessageChunk> {
    const transform: TransformerTransformCallback<UIMessageChunk, UIMessageChunk> = (chunk, controller) => {
      onChunk?.();
      if (chunk.type === 'start-step') this.hasInvalidCall = false;
      if (chunk.type === 'tool-input-error' && !chunk.providerExecuted) this.hasInvalidCall = true;
      if (chunk.type === 'finish') this.isWhole = !CUT_SHORT.includes(chunk.finishReason ?? 'stop');
      controller.enqueue(chunk);
    };
    return stream.pipeThrough(new TransformStream({ transform }));
  }
}
