import type { FunctionTool } from '@openai/agents-core';
import { dataUrl } from '../shared/images.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { runOne } from '../shared/run-one.js';

/**
 * Before 0.14 the SDK gives a tool no signal, so a cancel would stop nothing. It exports no version, but its run context
 * gained these methods in 0.14.3. Any one will do, and the old one must be there, so that a later rename refuses nobody.
 */
function checkVersion(context: object): void {
  const has = (method: string): boolean => method in Object(context);
  if (!has('_rebuildApprovals') || ['_toJSONForRunState', '_mergeApprovalState'].some(has)) return;
  throw new Error('toolpool/openai-agents needs @openai/agents 0.14.3 or later, and the one installed is older');
}

/** The pool's tools as the `tools` of an OpenAI Agents SDK `Agent`. A failure that escalates ends the run. */
export async function agentTools(pool: AnyPool): Promise<FunctionTool[]> {
  // Not made with the SDK's `tool()`, which renames tools, parses arguments first and hides error text.
  return (await pool.tools()).map(({ name, description, inputSchema, needsApproval }) => ({
    type: 'function',
    name,
    description,
    parameters: inputSchema as unknown as FunctionTool['parameters'],
    strict: false,
    // Asked before the model is, so that a version that is too old costs no request.
    async isEnabled(context) {
      checkVersion(context);
      return true;
    },
    needsApproval: async () => needsApproval,
    async invoke(context, input, details) {
      checkVersion(context);
      const call = { id: details?.toolCall?.callId, name, arguments: input };
      const options = { signal: details?.signal, preapproved: true, escalate: true };
      const { content, images } = await runOne(pool, call, options);
      if (!images) return content;
      return [{ type: 'text', text: content }, ...images.map((image) => ({ type: 'image', image: dataUrl(image) }))];
    },
  }));
}
