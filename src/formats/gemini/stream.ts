import type { ToolCall } from '../../shared/call.js';
import { toCall, type FunctionCall, type PartialArg } from '../../shared/gemini-wire.js';
import { calls, checkNotBlocked, isBareText, isCutOff, type GeminiReply, type Part } from './reply.js';
import { assemble, type Assembler, type Chunks, type ReplyStream } from '../stream.js';
import { wrongReply } from '../wrong-reply.js';

const HEAD_FIELDS = ['usageMetadata', 'modelVersion', 'responseId', 'promptFeedback'] as const;
const PATH_STEP = /\.([^.[]+)|\[(\d+)]|\['((?:[^'\\]|\\.)*)']|\["((?:[^"\\]|\\.)*)"]/g;

/** Writes one streamed value at a path such as `$.rows[0].name`. The pieces of a string join up. */
function addPartial(args: object, { jsonPath = '', stringValue, numberValue, boolValue, ...rest }: PartialArg): void {
  const steps = Array.from(jsonPath.matchAll(PATH_STEP), ([, name, index, single, double]) =>
    index ? Number(index) : (name ?? (single ?? double)!.replace(/\\(.)/g, '$1')),
  );
  const value = stringValue ?? numberValue ?? boolValue ?? ('nullValue' in rest ? null : undefined);
  if (value === undefined) return;
  let holder = args as Record<string | number, unknown>;
  for (const [depth, step] of steps.entries()) {
    if (Array.isArray(holder) && Number(step) > holder.length)
      throw new Error(`The stream skipped items at ${jsonPath}`);
    const before = Object.hasOwn(holder, step) ? holder[step] : undefined;
    const next = steps[depth + 1];
    const leaf = typeof before === 'string' && typeof value === 'string' ? before + value : value;
    const after = next === undefined ? leaf : (before ?? (typeof next === 'number' ? [] : {}));
    // Defined, not assigned: the model may name a field `__proto__`.
    Object.defineProperty(holder, step, { value: after, enumerable: true, writable: true, configurable: true });
    holder = after as typeof holder;
  }
}

class GeminiAssembler implements Assembler<GeminiReply> {
  readonly #head: Record<string, unknown> = {};
  readonly #candidate: { finishReason?: string } = {};
  readonly #parts: Part[] = [];
  /** The part whose call is still arriving in pieces. */
  #open?: Part & { functionCall: FunctionCall };
  #stalled = false;

  get ended(): boolean {
    return !!this.#candidate.finishReason;
  }

  add(chunk: GeminiReply): ToolCall[] {
    const known = HEAD_FIELDS.filter((field) => Object(chunk)[field]);
    if (!Array.isArray(chunk?.candidates) && !known.length) throw wrongReply('gemini', chunk, 'chunks with candidates');
    for (const field of known) this.#head[field] = chunk[field as never];
    checkNotBlocked(chunk);
    const { content, ...candidate } = chunk.candidates?.find(({ index }) => !index) ?? {};
    Object.assign(this.#candidate, candidate);

    const whole = (content?.parts ?? []).flatMap((part) =>
      part.functionCall ? this.#addCall(part) : this.#addOther(part),
    );
    // What comes with a bad ending is left to `calls`, which knows what was cut.
    return isCutOff(this.#candidate.finishReason) ? [] : whole;
  }

  reply(): GeminiReply {
    // A call's closing part is sometimes left out of a reply that ended well.
    if (this.ended && !isCutOff(this.#candidate.finishReason)) delete this.#open?.functionCall.willContinue;
    // `OTHER` marks a stream that broke.
    const finishReason = this.#candidate.finishReason || 'OTHER';
    return {
      ...this.#head,
      candidates: [{ ...this.#candidate, finishReason, content: { role: 'model', parts: this.#parts } }],
    };
  }

  #addOther(part: Part): [] {
    const last = this.#parts.at(-1);
    // A part with a signature goes back exactly as it came.
    if (isBareText(part) && isBareText(last) && part.thought === last.thought) last.text += part.text!;
    else if (!isBareText(part) || part.text) this.#parts.push({ ...part });
    return [];
  }

  #addCall({ functionCall, ...rest }: Part): ToolCall[] {
    const { partialArgs, willContinue, ...fields } = functionCall!;
    const open = this.#open?.functionCall;
    const isNameRepeated = partialArgs?.length && fields.name === open?.name && (fields.id ?? open?.id) === open?.id;
    if (fields.name && !isNameRepeated) {
      // The call before this one never closed. It stays incomplete, and the order holds only if the rest wait too.
      this.#stalled ||= !!this.#open;
      this.#open = { functionCall: { willContinue: true } };
      this.#parts.push(this.#open);
    }
    if (!this.#open) return [];
    const call = Object.assign(Object.assign(this.#open, rest).functionCall, structuredClone(fields));
    for (const partial of partialArgs ?? []) addPartial((call.args ??= {}), partial);
    if (willContinue || partialArgs?.at(-1)?.willContinue) return [];
    delete call.willContinue;
    this.#open = undefined;
    return this.#stalled ? [] : [toCall(call)];
  }
}

export function stream<Chunk extends GeminiReply>(
  chunks: Chunks<Chunk>,
): ReplyStream<Pick<Chunk, keyof Chunk & ('candidates' | (typeof HEAD_FIELDS)[number])>> {
  return assemble(chunks, new GeminiAssembler(), calls) as ReplyStream<Chunk>;
}
