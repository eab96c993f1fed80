// What holds for a call. Its own options come first, then its tool's, then its scope's, then the pool's.
import type { Guardrails, Policy, RunOptions } from '../shared/call.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { ScopeOptions } from '../shared/tool-pool.js';
import { DEFAULT_TIMEOUT_MS } from '../shared/tool.js';

const FALLBACK = { timeoutMs: DEFAULT_TIMEOUT_MS, cancelGraceMs: 250, failFast: false };

/** The options that a tool can set too. */
type Limits = Partial<typeof FALLBACK>;

/** The options of a pool, or those of a scope over its pool's. */
export interface Defaults extends ScopeOptions {
  /** Those of the pool and of enclosing scopes, which run first and which nothing here can replace. */
  outerGuardrails?: Guardrails;
}

export interface Settings {
  /** The limits that overrule a tool's own: those of the `run` or `call`. */
  readonly beforeTool: Limits;
  /** The limits for a tool that sets none: those of the scope or pool. */
  readonly afterTool: Limits;
  readonly app: unknown;
  readonly maxOutputChars: number;
  readonly sequential: boolean;
  readonly repair: boolean;
  /** False for the application's own calls, which nobody is asked about. */
  readonly asksApproval: boolean;
  readonly preapproved: boolean;
  readonly approve: Policy['approve'];
  readonly formatError: Policy['formatError'];
  readonly inputGuardrails: NonNullable<Guardrails['input']>;
  readonly outputGuardrails: NonNullable<Guardrails['output']>;
}

const chain = (first: Guardrails = {}, then: Guardrails = {}): Required<Guardrails> => ({
  input: [...(first.input ?? []), ...(then.input ?? [])],
  output: [...(first.output ?? []), ...(then.output ?? [])],
});

export function inherit(outer: Defaults, scope: ScopeOptions): Defaults {
  const given = Object.fromEntries(Object.entries(scope).filter(([, value]) => value !== undefined));
  const outerGuardrails = chain(outer.outerGuardrails, outer.guardrails);
  return { ...outer, ...given, guardrails: scope.guardrails, outerGuardrails };
}

export function settingsFor(defaults: Defaults, run: RunOptions = {}): Settings {
  const guardrails = chain(defaults.outerGuardrails, {
    input: run.guardrails?.input ?? defaults.guardrails?.input,
    output: run.guardrails?.output ?? defaults.guardrails?.output,
  });
  return {
    beforeTool: run,
    afterTool: defaults,
    app: run.app === undefined ? defaults.app : run.app,
    maxOutputChars: run.maxOutputChars ?? defaults.maxOutputChars ?? 50_000,
    sequential: run.sequential ?? defaults.sequential ?? false,
    repair: run.repair ?? defaults.repair ?? true,
    asksApproval: true,
    preapproved: run.preapproved ?? false,
    approve: run.approve ?? defaults.approve,
    formatError: run.formatError ?? defaults.formatError,
    inputGuardrails: guardrails.input,
    outputGuardrails: guardrails.output,
  };
}

/** For the application's own calls, and for `appOnly` tools. */
export function withoutPolicy(settings: Settings): Settings {
  const beforeTool = { ...settings.beforeTool, failFast: false };
  return {
    ...settings,
    beforeTool,
    asksApproval: false,
    formatError: undefined,
    inputGuardrails: [],
    outputGuardrails: [],
  };
}

/** For a call nested in one with these settings. A run's timeout is meant for its own calls, so a tool's comes first. */
export function forChild(settings: Settings, timeoutMs: number | undefined): Settings {
  const { beforeTool, afterTool } = settings;
  return {
    ...settings,
    beforeTool: { ...beforeTool, timeoutMs, failFast: false },
    afterTool: { ...afterTool, timeoutMs: beforeTool.timeoutMs ?? afterTool.timeoutMs },
    preapproved: false,
  };
}

export function limitOf<Name extends keyof Limits>(
  { beforeTool, afterTool }: Settings,
  tool: ToolSpec | undefined,
  name: Name,
): (typeof FALLBACK)[Name] {
  return (beforeTool[name] ?? tool?.[name] ?? afterTool[name] ?? FALLBACK[name]) as (typeof FALLBACK)[Name];
}
