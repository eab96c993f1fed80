import type { Invocation } from '../../runtime/invocation.js';
import { unlessAborted } from '../../shared/async.js';
import { describeThrown } from '../../shared/errors.js';
import type { SetupContext } from '../../shared/lane.js';
import type { Changes } from '../../shared/memory.js';
import { isText } from '../../shared/options.js';
import { output, type ToolOutput } from '../../shared/output.js';
import { cut } from '../../shared/text.js';
import type { ToolContext } from '../../shared/tool.js';
import { failedOutput, invocationOf } from '../ready-made.js';
import type { Entry } from '../workspace/entries.js';
import type { SyncAnswer, SyncRequest } from '../workspace/sync.js';
import { attachmentsOf, readChanges } from './changes.js';
import type { Distribution } from './distribution.js';
import { Interpreter } from './interpreter.js';
import type { Ending } from './protocol.js';

const NOTHING = 'The code ran, and printed nothing.';
const UNCHANGED = '[The call failed, so it changed no file.]';

export interface SessionOptions {
  distribution: Distribution;
  packages: readonly string[];
  tools?: string[];
  nonce?: string;
}

const lines = (...parts: unknown[]): string =>
  parts
    .filter(isText)
    .map((part) => part.replace(/\n$/, ''))
    .join('\n');

/** A lane's Python: the interpreter, and the steps of a call around it. */
export class Session {
  readonly #options: SessionOptions;
  readonly #interpreter: Interpreter;
  /** Of the workspace, as the interpreter has it. */
  #revision?: string;

  private constructor(options: SessionOptions, interpreter: Interpreter) {
    this.#options = options;
    this.#interpreter = interpreter;
  }

  static async start(options: SessionOptions, context: SetupContext): Promise<Session> {
    const { distribution, tools, nonce } = options;
    const { signal, progress } = context;
    progress('Fetching Python');
    await unlessAborted(distribution.core(), signal);
    const packages = await unlessAborted(distribution.packages(options.packages), signal);

    progress('Starting Python');
    let hasStarted = false;
    const onLost = (): unknown => hasStarted && invocationOf(context).reportStateLost();
    const interpreter = new Interpreter({ tools, nonce, onLost });
    signal.addEventListener('abort', () => interpreter.end());
    try {
      signal.throwIfAborted();
      await interpreter.start(distribution);
      if (packages.length > 0) {
        progress('Installing packages');
        const errors = await interpreter.order('install', packages);
        if (isText(errors)) throw new Error(`A package could not be installed. ${errors}`);
      }
    } catch (thrown) {
      interpreter.end();
      throw thrown;
    }
    hasStarted = true;
    return new Session(options, interpreter);
  }

  async run(code: string, context: ToolContext): Promise<ToolOutput> {
    const invocation = invocationOf(context);
    const problems = code.includes('import') ? await this.#loadImports(code, context) : [];
    const pulled = await this.#sync(invocation);
    if (pulled) this.#interpreter.tell('catchUp', pulled);

    const ending = await this.#interpreter.run(code, invocation);
    invocation.throwIfStopped();
    const { cancelledTasks: tasks } = ending;
    const text = lines(
      ending.text,
      typeof tasks === 'number' && tasks > 0 && `[Tasks that outlasted the code were cancelled: ${tasks}. Await them.]`,
    );
    if (ending.failed) {
      const advice = ending.missing && lines(...problems, this.#explainMissing(ending, problems.length > 0));
      return failedOutput('tool_error', { text: lines(text, advice, ending.hadChanges && UNCHANGED) });
    }

    let changes: Changes<Entry>;
    try {
      changes = readChanges(ending.changes);
      if (changes.length > 0) await this.#commit(changes, invocation);
    } catch (thrown) {
      invocation.throwIfStopped();
      return failedOutput('tool_error', { text: lines(text, describeThrown(thrown).message, UNCHANGED) });
    }
    const { files, images, notes } = attachmentsOf(changes, ending.figures);
    return output({ text: lines(text, ...notes) || NOTHING, files, images });
  }

  /** Installs those of the lock file's packages that the code imports. It may do without one, so this only lists failures. */
  async #loadImports(code: string, context: ToolContext): Promise<string[]> {
    const { distribution } = this.#options;
    const modules = await this.#interpreter.order('missingImports', code);
    const known = Array.isArray(modules) ? modules.slice(0, 1_000) : [];
    const names = [...new Set(known.flatMap((module) => distribution.packageOf(module) ?? []))];
    if (names.length === 0) return [];

    context.progress(`Fetching ${names.join(', ')}`);
    const fetching = Promise.allSettled(names.map((name) => distribution.packages([name])));
    const fetched = await invocationOf(context).offClock(() => unlessAborted(fetching, context.signal));
    const packages = fetched.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
    const errors = packages.length > 0 && (await this.#interpreter.order('install', packages));
    return [...fetched.map((each) => each.status === 'rejected' && each.reason.message), errors].filter(isText);
  }

  #explainMissing({ missing }: Ending, hadProblems: boolean): string {
    const { distribution, packages } = this.#options;
    if (distribution.packageOf(missing)) {
      return hadProblems ? '' : `To load it, write \`import ${missing}\` in the code itself.`;
    }
    const installed = packages.map((given) => given.replace(/^.*\/|-\d.*\.whl.*$/g, ''));
    const loadable = cut(distribution.modules.join(', '), 5_000);
    return lines(
      `Nothing can be installed. Available: ${['the standard library', ...installed].join(', ')}.`,
      loadable && `These load when imported, if this site has their files: ${loadable}.`,
    );
  }

  /** Gives nothing if the pool has no workspace. */
  async #sync(invocation: Invocation, changes?: Changes<Entry>): Promise<SyncAnswer | undefined> {
    const request: SyncRequest = { revision: this.#revision, changes };
    const answer = (await invocation.useService('workspace', request)) as SyncAnswer | undefined;
    this.#revision = answer?.revision;
    return answer;
  }

  async #commit(changes: Changes<Entry>, invocation: Invocation): Promise<void> {
    if (!(await this.#sync(invocation, changes))) await invocation.commit([]);
    this.#interpreter.tell('accept', undefined);
  }
}
