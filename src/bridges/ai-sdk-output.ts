// A result as the output of an AI SDK tool, and that output as the model gets it.
import type { Tool } from 'ai';
import type { ToolResult } from '../shared/call.js';
import type { ToolImage } from '../shared/output.js';
import { toImagePart } from './ai-sdk-version.js';

/** A result's content, or with images or data an object. */
export type CallOutput = string | { text: string; images?: ToolImage[]; data?: unknown };

export type ModelOutput = Awaited<ReturnType<NonNullable<Tool['toModelOutput']>>>;

export const toOutput = ({ content, images, data }: ToolResult): CallOutput =>
  images || data !== undefined ? { text: content, images, data } : content;

export function toModelOutput({ output }: { output: CallOutput }): ModelOutput {
  if (typeof output === 'string') return { type: 'text', value: output };
  // The history may hold an answer that the application gave itself.
  if (typeof output?.text !== 'string') return { type: 'text', value: JSON.stringify(output ?? null) };
  if (!output.images?.length) return { type: 'text', value: output.text };
  return { type: 'content', value: [{ type: 'text', text: output.text }, ...output.images.map(toImagePart)] };
}
