import type { Guardrails, Policy, RunOptions } from '../shared/call.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { PoolOptions } from '../shared/tool-pool.js';

const DEFAULTS = { timeoutMs: 30_000, cancelGraceMs: 250, maxOutputChars: 50_000, failFast: false };

/** What holds for one `run` or `call`: its own options first, then the tool's, then the pool's. */
export class Settings {
  readonly repair: boolean;
  readonly approve: Policy['approve'];
  readonly formatError: Policy['formatError'];
  readonly inputGuardrails: NonNullable<Guardrails['input']>;
  readonly outputGuardrails: NonNullable<Guardrails['output']>;
  readonly maxOutputChars: number;
  readonly sequential: boolean;
  readonly app: unknown;
  readonly #pool: PoolOptions;
  readonly #run: RunOptions;

  constructor(pool: PoolOptions, run: RunOptions) {
    this.#pool = pool;
    this.#run = run;
    this.approve = run.approve ?? pool.approve;
    this.formatError = run.formatError ?? pool.formatError;
    this.inputGuardrails = run.guardrails?.input ?? pool.guardrails?.input ?? [];
    this.outputGuardrails = run.guardrails?.output ?? pool.guardrails?.output ?? [];
    this.maxOutputChars = run.maxOutputChars ?? pool.maxOutputChars ?? DEFAULTS.maxOutputChars;
    this.sequential = run.sequential ?? pool.sequential ?? false;
    this.repair = run.repair ?? pool.repair ?? true;
    this.app = run.app === undefined ? pool.app : run.app;
  }

  /** An option that a tool can set too. */
  of<Name extends 'timeoutMs' | 'cancelGraceMs' | 'failFast'>(
    tool: ToolSpec | undefined,
    name: Name,
  ): (typeof DEFAULTS)[Name] {
    return (this.#run[name] ?? tool?.[name] ?? this.#pool[name] ?? DEFAULTS[name]) as (typeof DEFAULTS)[Name];
  }
}
