import { checkOptions, DURATION, FLAG, type Rule } from '../../shared/options.js';
import { invocationOf, tolerantInput } from '../ready-made.js';
import type { Tool } from '../../shared/tool.js';
import { readKeys, type Keys } from '../spellings.js';
import { runInFrame } from './run-in-frame.js';
import { buildScript } from './script.js';

export interface JavascriptOptions {
  /** Running time allowed, the frame's start included. Default: the pool's. */
  timeoutMs?: number;
  /** Default false. */
  needsApproval?: boolean;
  /** The page's CSP nonce, for the frame's inline script. */
  nonce?: string;
}

const NONCE: Rule = ['base64 text', (value) => typeof value === 'string' && /^[\w+/=-]+$/.test(value)];
const NOTHING = 'The code ran, but returned and logged nothing. Use `return` or console.log.';

const INPUT = {
  type: 'object',
  properties: { code: { type: 'string', description: 'The body of an async function.' } },
  required: ['code'],
};

const ACCEPTED = {
  ...INPUT,
  properties: { ...INPUT.properties, language: { enum: ['javascript', 'JavaScript', 'js'] } },
};
// A Responses custom tool call gives its text as `input`.
const KEYS: Keys = { code: ['input', 'script', 'source', 'javascript', 'js', 'expression'], language: ['lang'] };

/** A page tool that runs a model's JavaScript with no network, no storage and no reach into the page. */
export function javascriptTool(
  options: JavascriptOptions = {},
): Tool<{ code: string }, { code: string }, Promise<string>> {
  checkOptions(options, { timeoutMs: DURATION, needsApproval: FLAG, nonce: NONCE });
  const { timeoutMs, needsApproval, nonce } = options;
  return {
    description:
      'Runs JavaScript as the body of an async function, and gives what it returns, or else its last expression, and what it logs. ' +
      'Await what you start. It has no network, storage, DOM or modules, and keeps nothing from one call to the next.',
    input: tolerantInput(INPUT, (args) => readKeys(args, KEYS), ACCEPTED),
    timeoutMs,
    needsApproval,
    readOnly: true,
    // Chromium puts a page's sandboxed frames in one process: two at once would share a crash, and outlive removal.
    lane: 'sandbox',
    async run({ code }, context) {
      const limit = invocationOf(context).job.maxOutputChars;
      const script = await buildScript(code, limit);
      try {
        return (await runInFrame(script.text, { signal: context.signal, limit, nonce })) || NOTHING;
      } catch (thrown) {
        throw script.explain(thrown);
      }
    },
  };
}
