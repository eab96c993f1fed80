// One content block as it arrives.
import { mayBeRounded, parseWhole } from '../../shared/json.js';
import type { ArgumentText } from '../argument-text.js';
import { isCall, type Block } from './blocks.js';

export interface Draft {
  block: Block & Record<string, unknown>;
  json: ArgumentText;
  /** One that is `left_out` is no part of the reply's content. */
  state: 'open' | 'done' | 'left_out';
}

export const withoutNulls = (fields: object = {}): object =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));

export function addDelta(draft: Draft, { type, ...fields }: Record<string, unknown>): void {
  const { block } = draft;
  if (type === 'input_json_delta') draft.json.add(`${fields.partial_json ?? ''}`);
  else if (type === 'citations_delta') ((block.citations ??= []) as unknown[]).push(fields.citation);
  else {
    // Text, thinking and signatures: each delta holds more of the block's field of the same name.
    for (const [field, more] of Object.entries(withoutNulls(fields))) {
      block[field] = typeof more === 'string' ? `${block[field] ?? ''}${more}` : more;
    }
  }
}

/** The block with its input, and the input's text too if parsing may have rounded a number. */
export function finish({ block, json }: Draft, isCut = false): [block: Block, exactInput?: string] {
  if (json.isBlank) return [block];
  const text = json.join();
  const input = parseWhole(text);
  if (!input) return [{ ...block, input: isCut ? {} : { INVALID_JSON: text } }];
  return [{ ...block, input }, mayBeRounded(text) ? text : undefined];
}

/** The block as a whole reply lists it in `incomplete_content`. */
export function toIncomplete({ block: { id, input, signature: _signature, ...fields }, json }: Draft): object {
  const call = input ? { tool_use_id: id, partial_json: json.join() } : {};
  return { ...fields, ...call, type: `incomplete_${fields.type}` };
}

/** Half a thought has no signature, and half a server call no input. The API refuses both. */
export const isKept = ({ block, state }: Draft): boolean =>
  state === 'done' || (state === 'open' && (block.type === 'text' || isCall(block) || !!block.signature));
