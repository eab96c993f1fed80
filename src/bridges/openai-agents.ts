import type { FunctionTool } from '@openai/agents-core';
import { dataUrl } from '../shared/images.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { runOne } from '../shared/run-one.js';

/** The pool's tools as the `tools` of an OpenAI Agents SDK `Agent`. A failure that escalates ends the run. */
export async function agentTools(pool: AnyPool): Promise<FunctionTool[]> {
  // Not made with the SDK's `tool()`, which renames tools, parses arguments first and hides error text.
  return (await pool.tools()).map(({ name, description, inputSchema, needsApproval }) => ({
    type: 'function',
    name,
    description,
    parameters: inputSchema as unknown as FunctionTool['parameters'],
    strict: false,
    isEnabled: async () => true,
    needsApproval: async () => needsApproval,
    async invoke(_context, input, details) {
      const call = { id: details?.toolCall?.callId, name, arguments: input };
      const options = { signal: details?.signal, preapproved: true, escalate: true };
      const { content, images } = await runOne(pool, call, options);
      if (!images) return content;
      return [{ type: 'text', text: content }, ...images.map((image) => ({ type: 'image', image: dataUrl(image) }))];
    },
  }));
}
