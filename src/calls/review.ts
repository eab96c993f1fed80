import type { HookContext } from '../shared/call.js';
import { isText } from '../shared/options.js';
import type { Call } from './call.js';
import type { Draft } from './draft.js';
import { refused, withheld, type Ending } from './endings.js';
import { textLimitOf } from './execute.js';
import { consult, infoOf, rejectionIn } from './hooks.js';
import { toResult } from './result.js';

export function needsReview({ context }: Call, { ending, author }: Draft): boolean {
  const { formatError, outputGuardrails } = context.settings;
  const mayReword = author !== 'application' && !!ending.error && !!formatError;
  return mayReword || (author === 'tool' && outputGuardrails.length > 0);
}

/** The step after the tool: `formatError`, then output guardrails, so that those see the very text that the model would. */
export async function review(call: Call, draft: Draft): Promise<Ending> {
  call.move({ phase: 'reviewing' });
  // A hook may need a worker, which the parent must not keep from it.
  const resumeParent = call.context.parent?.ticket?.nesting.yieldWorker();
  try {
    await call.fingerprint?.ready;
    return await askHooks(call, draft);
  } finally {
    resumeParent?.();
  }
}

async function askHooks(call: Call, draft: Draft): Promise<Ending> {
  const { formatError, outputGuardrails } = call.context.settings;
  const { author } = draft;
  let { ending } = draft;

  const { error } = ending;
  if (error && formatError) {
    const text = await consult(call, withheld(ending), (context) => formatError({ ...error }, infoOf(call), context));
    if (isText(text)) ending = { ...ending, content: text };
  }

  if (author !== 'tool') return ending;
  const result = toResult(call, ending, textLimitOf(call));
  for (const guardrail of outputGuardrails) {
    const judge = async (context: HookContext): Promise<string | undefined> =>
      rejectionIn(await guardrail(infoOf(call), result, context));
    const message = await consult(call, refused('output_guardrail'), judge, 'post_invoke');
    if (message !== undefined) return refused('output_guardrail', message);
  }
  return ending;
}
