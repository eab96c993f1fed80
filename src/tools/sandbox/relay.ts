// The page's end of the calls that sandboxed code makes, in any language. caller.js is the other end. The code shares
// a worker with that, and can send whatever it likes, so every rule is enforced here.
import type { Invocation } from '../../runtime/invocation.js';
import { MAX_ARGUMENT_BYTES, TOO_BIG } from '../../shared/argument-limits.js';
import { describeThrown, type ErrorCode } from '../../shared/errors.js';
import { isText } from '../../shared/options.js';
import { cut } from '../../shared/text.js';

const MAX_CALLS = 10_000;

/** What caller.js keeps to. */
export const CALL_LIMITS = {
  /** Refused ones count. The next one ends the code, which might catch an exception for ever. */
  maxCalls: MAX_CALLS,
  tooMany: `The code was stopped for making over ${MAX_CALLS} tool calls. Those that ran may have had effects.`,
  /** Calls that the page has at one time. The rest wait in the sandbox, and take none of the pool's places. */
  maxSent: 100,
  /** Of one call's arguments, and of all that the page has at one time. */
  maxChars: MAX_ARGUMENT_BYTES,
  tooBig: TOO_BIG,
  /** Of the arguments that wait in the sandbox. */
  maxWaitingChars: 8 * MAX_ARGUMENT_BYTES,
  tooMuch: 'The code was stopped for starting too many large tool calls at once. Those that ran may have had effects.',
};

export const FORGED = "The code was stopped for tampering with the sandbox's messages. Call tools through `tools`.";

/** The value as JSON, which `undefined` lacks, or all that the code may know of a failure. */
type Ending = { json?: string } | { error: { code: ErrorCode; message: string } };
export type Reply = Ending & { id: number };

export interface RelayHandlers {
  reply(reply: Reply): void;
  /** The code broke a rule, and must be ended with this error. */
  onAbuse(error: Error): void;
}

/** Serves one run of some code. Its calls are children of `invocation`, and so end with it. */
export class Relay {
  readonly #invocation: Pick<Invocation, 'call'>;
  readonly #names: Set<string>;
  readonly #handlers: RelayHandlers;
  #calls = 0;
  #unanswered = 0;
  #unansweredChars = 0;

  constructor(invocation: Pick<Invocation, 'call'>, names: string[], handlers: RelayHandlers) {
    this.#invocation = invocation;
    this.#names = new Set(names);
    this.#handlers = handlers;
  }

  /** Takes a message that should be a call. */
  take(message: unknown): void {
    const { id, name, json } = Object(message);
    const { maxCalls, maxSent, maxChars, tooMany } = CALL_LIMITS;
    const isCall = typeof id === 'number' && typeof name === 'string' && typeof json === 'string';
    if (!isCall || this.#unanswered >= maxSent || this.#unansweredChars + json.length > maxChars) {
      this.#handlers.onAbuse(new Error(FORGED));
    } else if (++this.#calls > maxCalls) this.#handlers.onAbuse(new Error(tooMany));
    else void this.#serve(id, name, json);
  }

  async #serve(id: number, name: string, json: string): Promise<void> {
    this.#unanswered++;
    this.#unansweredChars += json.length;
    const ending = this.#names.has(name) ? await this.#call(name, json) : this.#noSuchTool(name);
    this.#unanswered--;
    this.#unansweredChars -= json.length;
    this.#handlers.reply({ id, ...ending });
  }

  async #call(name: string, json: string): Promise<Ending> {
    try {
      return { json: (await this.#invocation.call(name, { form: 'json', json })) as string | undefined };
    } catch (thrown) {
      const { code } = Object(thrown);
      // The pool's own words would name tools that the code was not given.
      if (code === 'unknown_tool') return this.#noSuchTool(name);
      return {
        error: { code: isText(code) ? (code as ErrorCode) : 'tool_error', message: describeThrown(thrown).message },
      };
    }
  }

  #noSuchTool(name: string): Ending {
    const others = [...this.#names].filter((other) => other !== name).join(', ') || 'none';
    const message = `There is no tool named "${cut(name, 100)}". The tools are: ${others}.`;
    return { error: { code: 'unknown_tool', message } };
  }
}
