import { checkOptions, DURATION, FLAG } from '../../shared/options.js';
import { invocationOf, tolerantInput } from '../ready-made.js';
import { DESCRIBE_WITH, type ToolSpec } from '../../shared/protocol.js';
import type { Tool } from '../../shared/tool.js';
import { readKeys, type Keys } from '../spellings.js';
import { TOOL_NAMES } from './relay.js';
import { runInFrame } from './run-in-frame.js';
import { runWithTools } from './run-with-tools.js';
import { NONCE } from './sandboxed-frame.js';
import { buildScript } from './script.js';
import { declareTools } from './signatures.js';

export interface JavascriptOptions {
  /** The tools that the code may call, as `await tools.name(args)`. The frame's script then has another CSP hash. */
  tools?: readonly string[];
  /** Running time allowed, the frame's start included, and a call's wait for approval not. Default: the pool's. */
  timeoutMs?: number;
  /** Default false. */
  needsApproval?: boolean;
  /** The page's CSP nonce, for the frame's inline script. */
  nonce?: string;
}

const NOTHING = 'The code ran, but returned and logged nothing. Use `return` or console.log.';

const DESCRIPTION =
  'Runs JavaScript as the body of an async function, and gives what it returns, or else its last expression, and what it logs. ' +
  'Await what you start. It has no network, storage, DOM or modules, and keeps nothing from one call to the next.';
const CALLING =
  'The code can call the tools below, as `await tools.name({ ... })`, and several at once with `Promise.all`. ' +
  'Arguments and values are JSON. A call that fails throws an Error with a `code` and a `message`. ' +
  'You see only what the code returns or logs. The signatures are TypeScript, but write plain JavaScript.';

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
  checkOptions(options, { tools: TOOL_NAMES, timeoutMs: DURATION, needsApproval: FLAG, nonce: NONCE });
  const { timeoutMs, needsApproval, nonce } = options;
  const names = options.tools && [...new Set(options.tools)];
  return {
    description: DESCRIPTION,
    ...(names && {
      [DESCRIBE_WITH]: (others: ToolSpec[]) => `${DESCRIPTION}\n\n${CALLING}\n\n${declareTools(names, others)}`,
    }),
    input: tolerantInput(INPUT, (args) => readKeys(args, KEYS), ACCEPTED),
    timeoutMs,
    needsApproval,
    readOnly: !names,
    // Chromium puts a page's sandboxed frames in one process: two at once would share a crash, and outlive removal.
    lane: 'sandbox',
    async run({ code }, context) {
      const invocation = invocationOf(context);
      const run = { signal: context.signal, limit: invocation.job.maxOutputChars, nonce };
      const script = await buildScript(code, run.limit, !!names);
      try {
        const text = names ? runWithTools(script.text, names, invocation, run) : runInFrame(script.text, run);
        return (await text) || NOTHING;
      } catch (thrown) {
        throw script.explain(thrown);
      }
    },
  };
}
