import { isObject } from '../shared/options.js';
import { cut, toJson } from '../shared/text.js';

export type FormatName = 'openaiChat' | 'openaiResponses' | 'anthropic' | 'gemini';

function guessFormat(body: Record<string, unknown>): FormatName | undefined {
  const type = String(body.type);
  if (Array.isArray(body.choices)) return 'openaiChat';
  if (Array.isArray(body.output) || type.startsWith('response.')) return 'openaiResponses';
  if (/^(message|content_block)/.test(type)) return 'anthropic';
  if (Array.isArray(body.candidates) || body.promptFeedback) return 'gemini';
}

/** The error for a body that is the provider's word that it failed. */
export function providerError(body: unknown): Error | undefined {
  // Gemini wraps an error in a list; vLLM and Mistral put its fields at the top.
  const first: unknown = Array.isArray(body) ? body[0] : body;
  if (!isObject(first)) return;
  const error = first.error ?? (first.type === 'error' || first.object === 'error' ? first : undefined);
  if (!error) return;
  const message = isObject(error) ? (error.message ?? error) : error;
  const text = typeof message === 'string' ? message : toJson(message)!;
  return new Error(`The provider sent an error, not a reply: ${cut(text, 1_000)}`, { cause: body });
}

/** Says what `body` is instead of what `format` needs. */
export function wrongReply(format: FormatName, body: unknown, needed: string): Error {
  const guess = isObject(body) ? guessFormat(body) : undefined;
  const got =
    guess && guess !== format ? `another provider's reply: use ${guess}` : cut(toJson(body) ?? 'nothing', 200);
  return providerError(body) ?? new TypeError(`${format} needs ${needed}, but got ${got}`);
}
