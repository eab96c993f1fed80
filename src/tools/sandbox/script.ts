// Puts the model's code into the text of the worker's script, so that the page's CSP need not allow `eval`.
// The .js files run in that worker and share the code's globals. They can import nothing: each is one function, as text.

// oxlint-disable-next-line import/default -- Vite makes the default export of a `?raw` file.
import WRITE_JSON from '../../shared/write-json.js?raw';
import ARGUMENTS from './arguments.js?raw';
import CALLER from './caller.js?raw';
import RUNNER from './runner.js?raw';
import { BLOCKED } from './sandboxed-frame.js';
import TOOLS from './tools.js?raw';
import { KEEP, withValue, type Body } from './value.js';

export interface Script {
  text: string;
  /** Adds the line to the error of a script that did not compile, which the frame reports without one. */
  explain(thrown: unknown): unknown;
}

// WebKit gives all sandboxed frames one cache storage, which outlives them. A nested worker would reach it too.
export const PRELUDE =
  'for (let scope = this; scope; scope = scope.__proto__) delete scope.caches, delete scope.Worker;';
const CONNECT = `(giveUp) => (${TOOLS})(${CALLER}, ${ARGUMENTS}, giveUp)`;
const JSON_WRITER = WRITE_JSON.replace('export function', 'function');
const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const EXCERPT_CHARS = 80;

/** A Markdown fence would parse, as template literals, and then fail for no reason that the model could see. */
export function unfenced(code: string): string {
  const [, before, inside] = /^(\s*)```[\w-]*(\r?\n[^]*)```$/.exec(code.trimEnd()) ?? [];
  // The line breaks stay, so that lines are numbered as the model wrote them.
  return inside === undefined ? code : before + inside;
}

function excerpt(line: string): string {
  const text = line.trim();
  return text.length > EXCERPT_CHARS ? `${text.slice(0, EXCERPT_CHARS).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** Gives nothing if the code cannot be read, as when the page has gone offline. It then runs as it was written. */
async function toBody(code: string): Promise<Body | undefined> {
  const acorn = await import('acorn').catch(() => undefined);
  return acorn && withValue(code, acorn.parse);
}

export async function buildScript(given: string, limit: number, hasTools: boolean): Promise<Script> {
  const code = unfenced(given);
  const body = await toBody(code);
  const excerpts = code.split(LINE_BREAK).map(excerpt);
  // All but the code comes first, so that no line of ours has the number of one of the code's.
  const head = `${PRELUDE}(${RUNNER})(${JSON_WRITER}, ${hasTools ? CONNECT : 'null'}, (${KEEP}) => async function () {\n`;
  // A nested call's limit is Infinity, which JSON would write as null.
  const settings = {
    limit: Math.min(limit, Number.MAX_SAFE_INTEGER),
    firstLine: head.split(LINE_BREAK).length,
    excerpts,
  };
  return {
    text: `${head}${body?.text ?? code}\n}, ${JSON.stringify(settings)});`,
    // The engine is the judge of what compiles: it may know syntax that the parser does not.
    explain(thrown) {
      const message = thrown instanceof Error ? thrown.message : '';
      // Firefox reports a script that does not compile just as it does one that is blocked.
      if (message === BLOCKED && !body) return new Error(`${BLOCKED} Or else the code has a syntax error.`);
      const reported = /^(?:Uncaught )?SyntaxError: (.*)$/.exec(message)?.[1];
      if (!body?.fault || (!reported && message !== BLOCKED)) return thrown;
      const end = code.trimEnd().length;
      const line = code.slice(0, Math.min(body.fault.at, end)).split(LINE_BREAK).length;
      // Past the code's end, the engine would blame a bracket of the script around it.
      const cause = body.fault.at < end ? (reported ?? body.fault.message) : 'Unexpected end of input';
      return new Error(`SyntaxError: ${cause} (line ${line}: ${excerpts[line - 1]})`);
    },
  };
}
