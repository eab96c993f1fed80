import type { ToolCall, ToolResult } from '../../shared/call.js';
import { answer, toCall, type FunctionCall, type FunctionResponse } from '../../shared/gemini-wire.js';
import { isText } from '../../shared/options.js';
import { pair } from '../pair.js';
import { wrongReply } from '../wrong-reply.js';

export interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: FunctionCall;
}

export interface GeminiReply {
  candidates?: { index?: number; finishReason?: string; content?: { role?: string; parts?: Part[] } }[];
  promptFeedback?: { blockReason?: string };
}

type PartOf<Reply extends GeminiReply> = NonNullable<
  NonNullable<NonNullable<Reply['candidates']>[number]['content']>['parts']
>[number];

type Turn<Reply extends GeminiReply> =
  { role: 'model'; parts: PartOf<Reply>[] } | { role: 'user'; parts: { functionResponse: FunctionResponse }[] };

export const isCutOff = (reason?: string): boolean =>
  !!reason && reason !== 'STOP' && reason !== 'FINISH_REASON_UNSPECIFIED';

export function checkNotBlocked(reply: GeminiReply): void {
  const reason = reply?.promptFeedback?.blockReason;
  if (reason) throw new Error(`The provider blocked the prompt: ${reason}`, { cause: reply });
}

function partsOf(reply: GeminiReply): Part[] {
  checkNotBlocked(reply);
  if (!Array.isArray(reply?.candidates)) throw wrongReply('gemini', reply, 'a response with candidates');
  return reply.candidates[0]?.content?.parts ?? [];
}

export function calls(reply: GeminiReply): ToolCall[] {
  const parts = partsOf(reply);
  const cut = isCutOff(reply.candidates![0]?.finishReason) ? parts.at(-1)?.functionCall : undefined;
  return parts.flatMap(({ functionCall: call }) =>
    call ? { ...toCall(call), ...((call === cut || call.willContinue) && { incomplete: true }) } : [],
  );
}

export function messages<Reply extends GeminiReply>(reply: Reply, results: readonly ToolResult[]): Turn<Reply>[] {
  const paired = pair(calls(reply), results);
  const answers: { functionResponse: FunctionResponse }[] = [];
  const parts = partsOf(reply).map((part) => {
    if (!part.functionCall) return part;
    const { willContinue: _willContinue, ...call } = part.functionCall;
    const result = paired[answers.length]!;
    const id = isText(call.id) ? result.callId : undefined;
    answers.push({ functionResponse: answer(id, result) });
    return { ...part, functionCall: { ...call, ...(id && { id }) } };
  });
  if (!parts.length) return [];
  const turn: Turn<Reply> = { role: 'model', parts };
  return answers.length ? [turn, { role: 'user', parts: answers }] : [turn];
}
