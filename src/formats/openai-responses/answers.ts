import type { ToolResult } from '../../shared/call.js';
import { isObject } from '../../shared/options.js';
import { cut } from '../../shared/text.js';
import { dataUrl } from '../../shared/images.js';
import type { ShellEntry } from '../../shared/shell-entry.js';
import { LANE_RESET } from '../../shared/wording.js';
import type { Caller, Item } from './item.js';

type Output =
  string | ({ type: 'input_text'; text: string } | { type: 'input_image'; image_url: string; detail: 'auto' })[];
type Pairing = { call_id: string; caller?: Caller | null };

export type ResponsesAnswer =
  | (Pairing & { type: 'function_call_output'; output: Output })
  | (Pairing & { type: 'custom_tool_call_output'; output: Output })
  | (Pairing & { type: 'shell_call_output'; output: ShellEntry[]; max_output_length?: number })
  | (Pairing & { type: 'local_shell_call_output'; id: string; output: string })
  | (Pairing & { type: 'apply_patch_call_output'; status: 'completed' | 'failed'; output: string })
  | (Pairing & {
      type: 'computer_call_output';
      output: { type: 'computer_screenshot'; image_url: string };
      acknowledged_safety_checks?: { id: string }[];
    })
  | { type: 'message'; role: 'user'; content: string };

// One transparent pixel: a computer call can only be answered with an image.
const NO_SCREENSHOT = {
  mediaType: 'image/png',
  base64: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=',
};

function textAndImages({ content, images }: ToolResult): Output {
  if (!images?.length) return content;
  const parts = images.map((image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'auto' }) as const);
  return [{ type: 'input_text', text: content }, ...parts];
}

const isEntry = (entry: Partial<ShellEntry> | null): boolean =>
  typeof entry?.stdout === 'string' && typeof entry.stderr === 'string' && isObject(entry.outcome);

function shellEntries({ status, content, data }: ToolResult, limit: number): ShellEntry[] {
  const text = cut(content, limit);
  if (status !== 'ok' && status !== 'timeout') {
    return [{ stdout: '', stderr: text, outcome: { type: 'exit', exit_code: 1 } }];
  }
  const entries = isObject(data) ? data.output : data;
  if (!Array.isArray(entries) || !entries.every(isEntry)) {
    if (status === 'timeout') return [{ stdout: '', stderr: text, outcome: { type: 'timeout' } }];
    return [{ stdout: text, stderr: '', outcome: { type: 'exit', exit_code: 0 } }];
  }
  const note = content.startsWith(LANE_RESET) ? LANE_RESET : '';
  return entries.map(({ stdout, stderr, outcome }, index) => ({
    stdout,
    stderr: (index ? '' : note) + stderr,
    outcome,
  }));
}

/** Answers a call item in its own shape. */
export function answer(item: Item, result: ToolResult): ResponsesAnswer {
  const { callId, status, content, error } = result;
  const pairing = { call_id: callId, ...(item.caller && { caller: item.caller }) };
  switch (item.type) {
    case 'custom_tool_call':
      return { type: 'custom_tool_call_output', ...pairing, output: textAndImages(result) };
    case 'shell_call': {
      const limit = item.action?.max_output_length;
      const output = shellEntries(result, limit ?? Infinity);
      return {
        type: 'shell_call_output',
        ...pairing,
        output,
        ...(typeof limit === 'number' && { max_output_length: limit }),
      };
    }
    case 'local_shell_call':
      // The SDK's type pairs this one by `id`, and OpenAI's own agent runner by `call_id`.
      return { type: 'local_shell_call_output', ...pairing, id: callId, output: content };
    case 'apply_patch_call':
      return {
        type: 'apply_patch_call_output',
        ...pairing,
        status: status === 'ok' ? 'completed' : 'failed',
        output: content,
      };
    case 'computer_call': {
      const wasLetRun = status === 'ok' || status === 'timeout' || error?.code === 'tool_error';
      const checks = wasLetRun ? item.pending_safety_checks : undefined;
      return {
        type: 'computer_call_output',
        ...pairing,
        output: { type: 'computer_screenshot', image_url: dataUrl(result.images?.at(-1) ?? NO_SCREENSHOT) },
        ...(checks?.length && { acknowledged_safety_checks: checks }),
      };
    }
    default:
      return { type: 'function_call_output', ...pairing, output: textAndImages(result) };
  }
}

/** A computer call's answer has no room for text, so a message says what went wrong. */
export function computerNote(item: Item, { callId, status, content, images }: ToolResult): ResponsesAnswer[] {
  if (item.type !== 'computer_call' || (images?.length && status === 'ok')) return [];
  const what = images?.length ? 'failed' : 'gave no screenshot';
  return [{ type: 'message', role: 'user', content: `Computer call ${callId} ${what}. Its result: ${content}` }];
}
