import { check, checkOptions, isText } from '../../shared/options.js';
import type { ToolOutput } from '../../shared/output.js';
import type { Tool } from '../../shared/tool.js';
import { killable, textList } from '../ready-made.js';
import { callable, CODE_RULES, declareCodeTool, type CodeOptions, type Language } from '../sandbox/code-tool.js';
import { unfenced } from '../sandbox/script.js';
import { ROOT } from '../workspace/paths.js';
import { Distribution } from './distribution.js';
import { Session } from './session.js';

export interface PythonOptions extends CodeOptions {
  /** The folder that has Pyodide's files. The page fetches them, and hands them into the sandbox. */
  indexURL: string;
  /** Installed when Python starts: URLs of wheels, and names from the lock file, whose others load when imported. */
  packages?: readonly string[];
  /** Running time allowed. Starting Python, fetching packages and reaching the workspace do not count. Default: the pool's. */
  timeoutMs?: number;
}

/** A stopped call has its result at once, so patience costs little, and a kill costs every variable. */
const GRACE_MS = 1_000;

const PYTHON: Language = {
  description:
    'Runs Python as a notebook cell: variables last from call to call, top-level `await` takes the place of asyncio.run, and you see what it prints and its last expression. ' +
    `It has no network, no input() and no pip. It starts in ${ROOT}. Files that it writes there go to the user, ` +
    'and you see those that are pictures, as well as open matplotlib figures. A call that fails or is stopped changes no file there.',
  calling:
    'The code can call the tools below, as `await tools.name({"key": value})`, and several at once with `asyncio.gather`. ' +
    'Arguments and values are plain dicts, lists, strings and numbers. A call that fails raises ToolError, which has a `code` and a `message`. ' +
    'The signatures are TypeScript, but write Python.',
  code: 'Python source code.',
  spellings: ['python', 'cell'],
  names: ['python', 'Python', 'python3', 'py'],
};

/** A page tool that runs a model's Python, and keeps its variables, with no network, storage or reach into the page. */
export function pythonTool(options: PythonOptions): Tool<{ code: string }, { code: string }, Promise<ToolOutput>> {
  checkOptions(options, { ...CODE_RULES, packages: textList('a list of package names and wheel URLs') });
  check('indexURL', options.indexURL, ["the URL of the folder with Pyodide's files", isText]);
  const shared = {
    distribution: new Distribution(options.indexURL),
    packages: [...(options.packages ?? [])],
    tools: callable(options),
    nonce: options.nonce,
  };
  return {
    ...declareCodeTool(PYTHON, options),
    cancelGraceMs: GRACE_MS,
    lane: 'python',
    setup: killable((context) => Session.start(shared, context)),
    run: ({ code }, context) => (context.state as Session).run(unfenced(code), context),
  };
}
