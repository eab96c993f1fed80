// Makes a pool follow options that are made anew, as each render of a component does.
import type { Guardrails, Policy, Verdict } from '../shared/call.js';
import type { PoolOptions, ToolPool } from '../shared/tool-pool.js';

type Guardrail<Args extends unknown[]> = (...args: Args) => Verdict | Promise<Verdict>;

/** One guardrail that runs the latest list. None for an empty list, since having any costs each call a check. */
function following<Args extends unknown[]>(latest: () => Guardrail<Args>[] | undefined): Guardrail<Args>[] {
  async function runLatest(...args: Args): Promise<Verdict> {
    for (const guardrail of latest() ?? []) {
      const verdict = await guardrail(...args);
      if (verdict !== undefined && verdict !== null) return verdict;
    }
  }
  return latest()?.length ? [runLatest] : [];
}

/** A pool reads its options for each batch. A batch or a scope keeps the hooks that it read, so those look again. */
export function liveOptions(latest: () => PoolOptions): PoolOptions {
  const { maxWorkers, startTimeoutMs, signal } = latest();
  const hooks = {
    approve(): Policy['approve'] {
      const { approve } = latest();
      if (typeof approve !== 'function') return approve;
      return (call, context) => {
        const newer = latest().approve;
        return (typeof newer === 'function' ? newer : approve)(call, context);
      };
    },
    formatError: (): Policy['formatError'] => latest().formatError && ((...args) => latest().formatError?.(...args)),
    guardrails: (): Guardrails => ({
      input: following(() => latest().guardrails?.input),
      output: following(() => latest().guardrails?.output),
    }),
  };
  const options: PoolOptions = { maxWorkers, startTimeoutMs, signal, pageTools: {} };
  const follow = (name: string, get: () => unknown): unknown =>
    Object.defineProperty(options, name, { get, enumerable: true });
  for (const [name, get] of Object.entries(hooks)) follow(name, get);
  for (const name of VALUES) follow(name, () => latest()[name]);
  return options;
}

const VALUES = ['app', 'timeoutMs', 'cancelGraceMs', 'maxOutputChars', 'sequential', 'repair', 'failFast'] as const;

/** A scope copies its pool's `app` when it is made, so each of its calls is handed the latest. */
export function withLiveScopes(pool: ToolPool, latestApp: () => unknown): ToolPool {
  const scope: ToolPool['scope'] = (options = {}) => {
    const made = pool.scope(options) as ToolPool;
    if (options.app !== undefined) return made;
    // `undefined` would bring the copy back.
    const none = latestApp() === undefined ? undefined : null;
    const withApp = <Given extends { app?: unknown }>(given?: Given): Given =>
      ({ ...given, app: given?.app === undefined ? (latestApp() ?? none) : given.app }) as Given;
    const live: ToolPool = {
      ...made,
      run: (calls, given) => made.run(calls, withApp(given)),
      call: (name, args?, given?) => made.call(name, args, withApp(given)),
    };
    return withLiveScopes(live, latestApp);
  };
  return { ...pool, scope };
}
