import { check, type Rule } from '../shared/options.js';

const VERDICT: Rule = [
  'nothing or { reject: message }',
  (verdict) => typeof (verdict as { reject?: unknown }).reject === 'string',
];

/** Runs guardrails in order, and gives the first rejection's message. Nonsense throws: it never allows. */
export async function firstRejection<Guardrail>(
  guardrails: Guardrail[] | undefined,
  consult: (guardrail: Guardrail) => unknown,
  signal: AbortSignal,
): Promise<string | undefined> {
  for (const guardrail of guardrails ?? []) {
    signal.throwIfAborted();
    const verdict = await consult(guardrail);
    if (verdict === undefined || verdict === null) continue;
    check("a guardrail's verdict", verdict, VERDICT);
    return (verdict as { reject: string }).reject;
  }
}
