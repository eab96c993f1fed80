import type { ToolCall, ToolResult } from '../../shared/call.js';
import { answer, toCall, type FunctionCall, type FunctionResponse } from '../../shared/gemini-wire.js';
import { isText } from '../../shared/options.js';
import type { ReplyEnding } from '../ending.js';
import { legalName, legalObject, nameAsRun } from '../history.js';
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
  modelVersion?: string;
  promptFeedback?: { blockReason?: string };
}

type PartOf<Reply extends GeminiReply> = NonNullable<
  NonNullable<NonNullable<Reply['candidates']>[number]['content']>['parts']
>[number];

type Image = NonNullable<FunctionResponse['parts']>[number];
type Answers = { role: 'user'; parts: ({ functionResponse: FunctionResponse } | Image | { text: string })[] };
type Turn<Reply extends GeminiReply> = { role: 'model'; parts: PartOf<Reply>[] } | Answers;

const LEGAL_NAME = /^[A-Za-z_][\w.:-]{0,127}$/;
const BEFORE_GEMINI_3 = /gemini-(live-)?[12]\b/;
/** The reasons that leave the last part whole. An unexpected call is one to a tool that was not declared. */
const WHOLE = /^(STOP|FINISH_REASON_UNSPECIFIED|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS)$/;
const REFUSED =
  /SAFETY|RECITATION|PROHIBITED_CONTENT|^(BLOCKLIST|SPII|LANGUAGE|ESCALATION|MODEL_ARMOR|PUP_LIMITED_DISABLED)$/;
/** What the model is told of a call that the API kept back. */
const FAILED_CALLS = new Map([
  ['MALFORMED_FUNCTION_CALL', 'Your function call could not be parsed, and did not run. Send it again.'],
  ['UNEXPECTED_TOOL_CALL', 'You called a function that is not available. Use a declared one, or answer in text.'],
]);

export const isCutOff = (reason?: string): boolean => !!reason && !WHOLE.test(reason);

export const isBareText = (part: Part | undefined): part is Part =>
  typeof part?.text === 'string' && Object.keys(part).every((field) => field === 'text' || field === 'thought');

const isBlocked = (reply: GeminiReply): boolean => !!reply?.promptFeedback?.blockReason;
const reasonOf = (reply: GeminiReply): string => reply.candidates?.[0]?.finishReason ?? 'STOP';

export function checkNotBlocked(reply: GeminiReply): void {
  const reason = reply?.promptFeedback?.blockReason;
  if (reason) throw new Error(`The provider blocked the prompt: ${reason}`, { cause: reply });
}

function partsOf(reply: GeminiReply): Part[] {
  if (isBlocked(reply)) return [];
  if (!Array.isArray(reply?.candidates)) throw wrongReply('gemini', reply, 'a response with candidates');
  return reply.candidates[0]?.content?.parts ?? [];
}

function callsIn(reply: GeminiReply): ToolCall[] {
  const parts = partsOf(reply);
  // An empty part may close the reply, after the call that was cut.
  const last = parts.filter((part) => part.text !== '').at(-1);
  const cut = isCutOff(reasonOf(reply)) ? last?.functionCall : undefined;
  return parts.flatMap(({ functionCall: call }) =>
    call ? { ...toCall(call), ...((call === cut || call.willContinue) && { incomplete: true }) } : [],
  );
}

export function calls(reply: GeminiReply): ToolCall[] {
  checkNotBlocked(reply);
  return callsIn(reply);
}

export function ending(reply: GeminiReply): ReplyEnding {
  const hasCalls = callsIn(reply).length > 0;
  const reason = reasonOf(reply);
  if (isBlocked(reply) || REFUSED.test(reason)) return 'refused';
  if (FAILED_CALLS.has(reason)) return hasCalls ? 'calls' : 'continue';
  if (isCutOff(reason)) return 'cut_off';
  if (hasCalls) return 'calls';
  return reason === 'TOO_MANY_TOOL_CALLS' ? 'cut_off' : 'done';
}

function toAnswers(reply: GeminiReply, responses: FunctionResponse[]): Answers[] {
  if (!responses.length) {
    const text = FAILED_CALLS.get(reasonOf(reply));
    return text ? [{ role: 'user', parts: [{ text }] }] : [];
  }
  if (!BEFORE_GEMINI_3.test(reply.modelVersion ?? '')) {
    return [{ role: 'user', parts: responses.map((functionResponse) => ({ functionResponse })) }];
  }
  // These models refuse a response that has `parts`.
  const bare = responses.map(({ parts: _images, ...functionResponse }) => ({ functionResponse }));
  return [{ role: 'user', parts: [...bare, ...responses.flatMap(({ parts = [] }) => parts)] }];
}

/** Gemini pairs by name, and the turn that is kept elsewhere has the names that the model wrote. */
export function answers(reply: GeminiReply, results: readonly ToolResult[]): Answers[] {
  const made = callsIn(reply);
  const responses = pair(made, results).map((result, index) => {
    const { id, name } = made[index]!;
    return answer(isText(id) ? id : undefined, { ...result, name: legalName(name, LEGAL_NAME) });
  });
  return toAnswers(reply, responses);
}

export function messages<Reply extends GeminiReply>(reply: Reply, results: readonly ToolResult[]): Turn<Reply>[] {
  const paired = pair(callsIn(reply), results);
  const responses: FunctionResponse[] = [];
  const parts = partsOf(reply)
    // The API makes empty text parts, and refuses them.
    .filter((part) => !isBareText(part) || part.text)
    .map((part) => {
      if (!part.functionCall) return part;
      const { willContinue: _willContinue, ...call } = part.functionCall;
      const result = paired[responses.length]!;
      const id = isText(call.id) ? result.callId : undefined;
      const name = nameAsRun(toCall(call), result, LEGAL_NAME);
      const args = result.arguments ?? call.args;
      responses.push(answer(id, { ...result, name }));
      // A signature stays on the part that it came on.
      return {
        ...part,
        functionCall: { ...call, ...(id && { id }), name, ...(args !== undefined && { args: legalObject(args) }) },
      };
    });
  const turn: Turn<Reply>[] = parts.length ? [{ role: 'model', parts }] : [];
  return [...turn, ...toAnswers(reply, responses)];
}
