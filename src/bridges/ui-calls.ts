// The tool calls in the AI SDK's UI messages: finding them, and writing their answers.
import type { DynamicToolUIPart, ToolUIPart, UIMessage } from 'ai';
import type { ToolCall, ToolResult } from '../shared/call.js';
import { CANCELLED, DID_NOT_RUN, MAY_HAVE_HAD_EFFECTS, NO_APPROVAL } from '../shared/wording.js';
import { toOutput, type CallOutput } from './ai-sdk-output.js';

export type CallPart = ToolUIPart | DynamicToolUIPart;

export type Answer = { state: 'output-available'; output: CallOutput } | { state: 'output-error'; errorText: string };

/** The `metadata` of a declared tool. The SDK copies it to each call, which tells the browser whose call it is. */
export const MARK = { toolpool: true };

const failure = (errorText: string): Answer => ({ state: 'output-error', errorText });

export const NOT_RUN = failure(CANCELLED.message + DID_NOT_RUN);
export const MAY_HAVE_RUN = failure(CANCELLED.message + MAY_HAVE_HAD_EFFECTS);

/** A call that a provider runs is that provider's to answer, so it is never one of these. */
const isCall = (part: UIMessage['parts'][number]): part is CallPart => 'toolCallId' in part && !part.providerExecuted;

export const isMarked = (part: CallPart): boolean => part.toolMetadata?.toolpool === true;
export const isAnswered = (part: CallPart): boolean => part.state.startsWith('output-');
/** Neither answered, nor in one of the SDK's own approvals. */
export const isOpen = (part: CallPart): boolean => part.state.startsWith('input-');

export const nameOf = (part: CallPart): string =>
  part.type === 'dynamic-tool' ? part.toolName : part.type.slice('tool-'.length);

export const callsIn = (message: UIMessage | undefined): CallPart[] => message?.parts.filter(isCall) ?? [];

/** One message holds every step of the model's turn. */
export function lastStepCalls({ parts }: UIMessage): CallPart[] {
  return parts.slice(parts.findLastIndex(({ type }) => type === 'step-start') + 1).filter(isCall);
}

export const toCall = (part: CallPart): ToolCall => ({
  id: part.toolCallId,
  name: nameOf(part),
  arguments: typeof part.input === 'string' ? part.input : JSON.stringify(part.input),
});

export function toAnswer(result: ToolResult): Answer {
  if (result.status === 'ok') return { state: 'output-available', output: toOutput(result) };
  return result.status === 'pending' ? failure(NO_APPROVAL) : failure(result.content);
}

/** For a call that nobody is going to answer, and of which only its state is known. */
export const abandoned = ({ state }: CallPart): Answer =>
  state === 'input-streaming' || state === 'approval-requested' ? NOT_RUN : MAY_HAVE_RUN;

function withAnswer(part: CallPart, answer: Answer): CallPart {
  const { approval: _approval, rawInput: _rawInput, ...rest } = part as CallPart & { rawInput?: unknown };
  // Providers refuse a call with no input, which is what one that was stopped early has.
  return { ...rest, input: part.input ?? {}, ...answer } as CallPart;
}

/** Writes the answers that `answerFor` gives to unanswered calls. Whatever gets none stays the same object. */
export function withAnswers<Message extends UIMessage>(
  messages: Message[],
  answerFor: (part: CallPart, message: Message) => Answer | false | undefined,
): Message[] {
  const updated = messages.map((message) => {
    const parts = message.parts.map((part) => {
      const answer = isCall(part) && !isAnswered(part) && answerFor(part, message);
      return answer ? withAnswer(part, answer) : part;
    });
    return parts.some((part, index) => part !== message.parts[index]) ? { ...message, parts } : message;
  });
  return updated.some((message, index) => message !== messages[index]) ? updated : messages;
}
