// A call as it goes back to the provider: as it ran, and always in a form that the provider accepts.
import type { ToolCall, ToolResult } from '../shared/call.js';
import { objectText } from '../shared/json.js';
import { couldMean } from '../shared/names.js';
import { isObject } from '../shared/options.js';

/** `name` if it fits the provider's `legal` pattern, or else something like it that fits every provider's. */
export function legalName(name: string, legal: RegExp): string {
  if (legal.test(name)) return name;
  const plain = name.slice(0, 63).replace(/[^\w-]/g, '_');
  return /[a-z\d]/i.test(plain) ? plain.replace(/^[\d-]/, '_$&') : 'unnamed';
}

/** `find` in the namespace `crm` keeps its name, although the tool that ran is `crm_find`. */
export const nameAsRun = (call: ToolCall, result: ToolResult, legal: RegExp): string =>
  legalName(couldMean(call.name, result.name) ? result.name : call.name, legal);

/** Servers that parse the history, such as vLLM and Ollama, refuse every request that has broken arguments in it. */
export function textAsRun(given: unknown, result: ToolResult): string {
  const value = result.arguments ?? given;
  if (isObject(value)) return JSON.stringify(value);
  return (typeof value === 'string' && objectText(value)) || '{}';
}

/** For providers that take arguments as an object. */
export function legalObject(given: unknown): Record<string, unknown> {
  if (typeof given === 'string') return JSON.parse(objectText(given) ?? '{}');
  return isObject(given) ? given : {};
}

/** A custom call's input is free text, so any is legal. */
export function inputAsRun(given: string | null | undefined, { arguments: repaired }: ToolResult): string {
  return isObject(repaired) && typeof repaired.input === 'string' ? repaired.input : (given ?? '');
}
