import type { ToolCall, ToolResult } from '../../shared/call.js';
import { isObject } from '../../shared/options.js';
import { inputAsRun, nameAsRun, textAsRun } from '../history.js';

/** As loose as compatible servers are. */
export interface ChatToolCall {
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null; parsed_arguments?: unknown } | null;
  custom?: { name?: string | null; input?: string | null } | null;
}

const LEGAL_NAME = /^[\w-]{1,64}$/;

/** Some gateways send both `function` and `custom`, with one of them empty. */
export const isCustom = ({ function: called, custom }: ChatToolCall): boolean =>
  !called?.name && !!(custom?.name || custom?.input);

export function toCall(made: ChatToolCall): ToolCall {
  const { id, function: called, custom } = made;
  return isCustom(made)
    ? { id, name: custom!.name ?? '', arguments: { input: custom!.input ?? '' } }
    : { id, name: called?.name ?? '', arguments: called?.arguments };
}

/** The call as it goes back. */
export function replay(made: ChatToolCall, result: ToolResult): ChatToolCall {
  const { function: called, custom, ...rest } = made;
  const id = result.callId;
  const name = nameAsRun(toCall(made), result, LEGAL_NAME);
  if (isCustom(made)) return { ...rest, id, custom: { ...custom, name, input: inputAsRun(custom!.input, result) } };
  // The SDK's helpers add `parsed_arguments`, which strict servers refuse.
  const { parsed_arguments: _parsed, arguments: given, ...fields } = called ?? {};
  // A server that sends an object expects one back.
  const args = isObject(given) ? (result.arguments ?? given) : textAsRun(given, result);
  return { ...rest, id, function: { ...fields, name, arguments: args } };
}
