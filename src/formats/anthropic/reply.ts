import type { ToolCall, ToolResult } from '../../shared/call.js';
import type { ToolImage } from '../../shared/output.js';
import { isObject } from '../../shared/options.js';
import type { ObjectSchema } from '../../shared/schema.js';
import type { Declarable } from '../../shared/declarable.js';
import type { ReplyEnding } from '../ending.js';
import { legalName, legalObject, nameAsRun } from '../history.js';
import { pair } from '../pair.js';
import { blocksOf, handover, isCall, isCutOff, isThought, isVoid, replayable } from './blocks.js';
import type { AnthropicReply, Block, Message } from './blocks.js';

const LEGAL_NAME = /^[\w-]{1,128}$/;
const MEDIA_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'] as const;

type Part =
  | { type: 'text'; text: string }
  | { type: 'image'; source: { type: 'base64'; media_type: (typeof MEDIA_TYPES)[number]; data: string } };

interface ResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: string | Part[];
  is_error?: true;
  toolset_name?: string;
}

type Answers = { role: 'user'; content: ResultBlock[] };
type Turn<Reply extends AnthropicReply> = { role: 'assistant'; content: Reply['content'][number][] } | Answers;

export function toCall({ id, name, input }: Block, exactInput?: string): ToolCall {
  // Streamed input that is not JSON is kept under this key, since `input` has to be an object.
  const invalid = isObject(input) && Object.keys(input).length === 1 ? input.INVALID_JSON : undefined;
  return { id, name: name ?? '', arguments: (exactInput ?? invalid ?? input) as ToolCall['arguments'] };
}

function imagePart({ mediaType, base64 }: ToolImage): Part {
  const known = MEDIA_TYPES.find((type) => type === mediaType);
  if (!known) return { type: 'text', text: `(An image of type ${mediaType} cannot be shown.)` };
  return { type: 'image', source: { type: 'base64', media_type: known, data: base64 } };
}

function answer({ toolset_name: toolset }: Block, { callId, status, content, images }: ToolResult): ResultBlock {
  const block: ResultBlock = { type: 'tool_result', tool_use_id: callId, content };
  if (status !== 'ok') block.is_error = true;
  else if (images?.length) block.content = [{ type: 'text', text: content }, ...images.map(imagePart)];
  if (toolset) block.toolset_name = toolset;
  return block;
}

export function declare(
  tools: readonly Declarable[],
): { name: string; description: string; input_schema: ObjectSchema }[] {
  return tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema }));
}

export function calls(reply: AnthropicReply): ToolCall[] {
  const blocks = blocksOf(reply);
  const start = handover(blocks);
  const { stop_reason: reason, incomplete_content: leftOut, exact_inputs: exact }: Message = reply;
  const cut = isCutOff(reason) && !leftOut?.length ? blocks.at(-1) : undefined;
  return blocks.flatMap((block, index) => {
    if (!isCall(block) || index < start) return [];
    return { ...toCall(block, exact?.[index]), ...((block === cut || isVoid(reason)) && { incomplete: true }) };
  });
}

export function ending(reply: AnthropicReply): ReplyEnding {
  const hasCalls = calls(reply).length > 0;
  const reason = reply.stop_reason;
  if (reason === 'refusal') return 'refused';
  if (isCutOff(reason)) return 'cut_off';
  if (hasCalls) return 'calls';
  return reason === 'pause_turn' || reason === 'compaction' ? 'continue' : 'done';
}

/** The result for each call's block. */
function resultsByBlock(reply: Message, results: readonly ToolResult[]): Map<Block, ToolResult> {
  const blocks = blocksOf(reply);
  const start = Math.max(handover(blocks), 0);
  const withdrawn = [...(reply.abandoned_calls ?? []), ...blocks.slice(0, start).filter(isCall)];
  const paired = pair(
    calls(reply),
    results,
    withdrawn.map((block) => toCall(block)),
  );
  return new Map(
    blocks
      .slice(start)
      .filter(isCall)
      .map((block, index) => [block, paired[index]!]),
  );
}

const toAnswers = (resultOf: Map<Block, ToolResult>): Answers[] =>
  resultOf.size ? [{ role: 'user', content: Array.from(resultOf, ([block, result]) => answer(block, result)) }] : [];

export function answers(reply: AnthropicReply, results: readonly ToolResult[]): Answers[] {
  return toAnswers(resultsByBlock(reply, results));
}

export function messages<Reply extends AnthropicReply>(reply: Reply, results: readonly ToolResult[]): Turn<Reply>[] {
  const resultOf = resultsByBlock(reply, results);
  const blocks = replayable(reply);
  const lastThought = blocks.map(isThought).lastIndexOf(true);
  const content = blocks.map((block, index) => {
    const result = resultOf.get(block);
    if (!result) return block;
    const call = toCall(block);
    // A thought's signature holds only if nothing before it has changed, so a repair is not shown there.
    const isSigned = index < lastThought;
    const name = isSigned ? legalName(call.name, LEGAL_NAME) : nameAsRun(call, result, LEGAL_NAME);
    const input = legalObject(isSigned ? call.arguments : (result.arguments ?? call.arguments));
    return { ...block, id: result.callId, name, input };
  });
  return content.length ? [{ role: 'assistant', content }, ...toAnswers(resultOf)] : [];
}
