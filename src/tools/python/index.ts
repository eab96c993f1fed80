import { check, checkOptions, DURATION, FLAG, isText, type Rule } from '../../shared/options.js';
import type { ToolOutput } from '../../shared/output.js';
import { DESCRIBE_WITH, type ToolSpec } from '../../shared/protocol.js';
import type { Tool } from '../../shared/tool.js';
import { killable, tolerantInput } from '../ready-made.js';
import { TOOL_NAMES } from '../sandbox/relay.js';
import { NONCE } from '../sandbox/sandboxed-frame.js';
import { unfenced } from '../sandbox/script.js';
import { declareTools } from '../sandbox/signatures.js';
import { readKeys, type Keys } from '../spellings.js';
import { ROOT } from '../workspace/paths.js';
import { Distribution } from './distribution.js';
import { Session } from './session.js';

export interface PythonOptions {
  /** The folder that has Pyodide's files. The page fetches them, and hands them into the sandbox. */
  indexURL: string;
  /** Installed when Python starts: URLs of wheels, and names from the lock file, whose others load when imported. */
  packages?: readonly string[];
  /** The tools that the code may call, as `await tools.name(args)`. */
  tools?: readonly string[];
  /** Running time allowed. Starting Python, fetching packages and reaching the workspace do not count. Default: the pool's. */
  timeoutMs?: number;
  /** Default false. */
  needsApproval?: boolean;
  /** The page's CSP nonce, for the frame's inline script. */
  nonce?: string;
}

const PACKAGES: Rule = [
  'a list of package names and wheel URLs',
  (value) => Array.isArray(value) && [...value].every(isText),
];
/** A stopped call has its result at once, so patience costs little, and a kill costs every variable. */
const GRACE_MS = 1_000;

const DESCRIPTION =
  'Runs Python as a notebook cell: variables last from call to call, top-level `await` takes the place of asyncio.run, and you see what it prints and its last expression. ' +
  `It has no network, no input() and no pip. It starts in ${ROOT}. Files that it writes there go to the user, ` +
  'and you see those that are pictures, as well as open matplotlib figures. A call that fails or is stopped changes no file there.';
const CALLING =
  'The code can call the tools below, as `await tools.name({"key": value})`, and several at once with `asyncio.gather`. ' +
  'Arguments and values are plain dicts, lists, strings and numbers. A call that fails raises ToolError, which has a `code` and a `message`. ' +
  'The signatures are TypeScript, but write Python.';

const INPUT = {
  type: 'object',
  properties: { code: { type: 'string', description: 'Python source code.' } },
  required: ['code'],
};
const ACCEPTED = {
  ...INPUT,
  properties: { ...INPUT.properties, language: { enum: ['python', 'Python', 'python3', 'py'] } },
};
// A Responses custom tool call gives its text as `input`.
const KEYS: Keys = { code: ['input', 'script', 'source', 'python', 'cell', 'expression'], language: ['lang'] };

/** A page tool that runs a model's Python, and keeps its variables, with no network, storage or reach into the page. */
export function pythonTool(options: PythonOptions): Tool<{ code: string }, { code: string }, Promise<ToolOutput>> {
  checkOptions(options, {
    packages: PACKAGES,
    tools: TOOL_NAMES,
    timeoutMs: DURATION,
    needsApproval: FLAG,
    nonce: NONCE,
  });
  check('indexURL', options.indexURL, ["the URL of the folder with Pyodide's files", isText]);
  const { timeoutMs, needsApproval, nonce } = options;
  const tools = options.tools && [...new Set(options.tools)];
  const shared = {
    distribution: new Distribution(options.indexURL),
    packages: [...(options.packages ?? [])],
    tools,
    nonce,
  };
  return {
    description: DESCRIPTION,
    ...(tools && {
      [DESCRIBE_WITH]: (others: ToolSpec[]) => `${DESCRIPTION}\n\n${CALLING}\n\n${declareTools(tools, others)}`,
    }),
    input: tolerantInput(INPUT, (args) => readKeys(args, KEYS), ACCEPTED),
    timeoutMs,
    cancelGraceMs: GRACE_MS,
    needsApproval,
    lane: 'python',
    setup: killable((context) => Session.start(shared, context)),
    run: ({ code }, context) => (context.state as Session).run(unfenced(code), context),
  };
}
