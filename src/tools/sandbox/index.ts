import { checkOptions } from '../../shared/options.js';
import type { Tool } from '../../shared/tool.js';
import { invocationOf } from '../ready-made.js';
import { callable, CODE_RULES, declareCodeTool, type CodeOptions, type Language } from './code-tool.js';
import { runInFrame } from './run-in-frame.js';
import { runWithTools } from './run-with-tools.js';
import { buildScript } from './script.js';

export interface JavascriptOptions extends CodeOptions {
  /** The tools that the code may call, as `await tools.name(args)`. The frame's script then has another CSP hash. */
  tools?: readonly string[];
  /** Running time allowed, the frame's start included, and a call's wait for approval not. Default: the pool's. */
  timeoutMs?: number;
}

const NOTHING = 'The code ran, but returned and logged nothing. Use `return` or console.log.';

const JAVASCRIPT: Language = {
  description:
    'Runs JavaScript as the body of an async function, and gives what it returns, or else its last expression, and what it logs. ' +
    'Await what you start. It has no network, storage, DOM or modules, and keeps nothing from one call to the next.',
  calling:
    'The code can call the tools below, as `await tools.name({ ... })`, and several at once with `Promise.all`. ' +
    'Arguments and values are JSON. A call that fails throws an Error with a `code` and a `message`. ' +
    'You see only what the code returns or logs. The signatures are TypeScript, but write plain JavaScript.',
  code: 'The body of an async function.',
  spellings: ['javascript', 'js'],
  names: ['javascript', 'JavaScript', 'js'],
};

/** A page tool that runs a model's JavaScript with no network, no storage and no reach into the page. */
export function javascriptTool(
  options: JavascriptOptions = {},
): Tool<{ code: string }, { code: string }, Promise<string>> {
  checkOptions(options, CODE_RULES);
  const { nonce } = options;
  const names = callable(options);
  return {
    ...declareCodeTool(JAVASCRIPT, options),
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
