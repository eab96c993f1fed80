import type { AnyPool } from '../shared/tool-pool.js';
import type { ToolInfo } from '../shared/tool.js';

/** Registers one tool until the signal aborts. It may return a promise. */
type Register = (tool: ToolInfo, signal: AbortSignal) => unknown;

/** The registrations of a list of tools that changes. */
class Registrations {
  readonly #register: Register;
  /** By the tool's JSON, so that one whose description or schema has changed is registered anew. */
  readonly #current = new Map<string, AbortController>();

  constructor(register: Register) {
    this.#register = register;
  }

  /** Removes and adds at once, so that updates cannot overtake each other. Gives a promise for each tool added. */
  update(tools: readonly ToolInfo[]): Promise<void>[] {
    const wanted = new Map(tools.map((tool) => [JSON.stringify(tool), tool]));
    for (const [json, registration] of this.#current) {
      if (wanted.has(json)) continue;
      this.#current.delete(json);
      registration.abort();
    }
    return [...wanted].filter(([json]) => !this.#current.has(json)).map(([json, tool]) => this.#add(json, tool));
  }

  async #add(json: string, tool: ToolInfo): Promise<void> {
    const registration = new AbortController();
    this.#current.set(json, registration);
    try {
      await this.#register(tool, registration.signal);
    } catch (error) {
      // WebMCP rejects a registration that is undone before it has been announced.
      if (!registration.signal.aborted) throw error;
    }
  }
}

/** Only a disposed pool rejects an empty batch. */
const isDisposed = (pool: AnyPool): Promise<boolean> =>
  pool.run([]).then(
    () => false,
    () => true,
  );

/**
 * Keeps a pool's tools registered as they come and go, and gives the function that undoes it. A failure at first undoes
 * everything and rejects. A later one is logged, and the other tools stay.
 */
export async function followTools(pool: AnyPool, register: Register): Promise<() => void> {
  await pool.tools();
  const registrations = new Registrations(register);
  let known: readonly ToolInfo[] | undefined;
  let isFollowing = true;

  function report(cause: unknown): void {
    if (isFollowing) console.error(new Error("Not all of the pool's tools could be registered", { cause }));
  }

  function refresh(): Promise<void>[] {
    const { tools } = pool.snapshot();
    if (tools === known) return [];
    known = tools;
    // Starts any script that was added. Its tools come with a later snapshot, so a slow one holds up no other change.
    pool.tools().catch(async (error: unknown) => {
      if (!(await isDisposed(pool))) report(error);
    });
    return registrations.update(tools);
  }

  const unwatch = pool.watch(() => {
    for (const adding of refresh()) adding.catch(report);
  });

  function undo(): void {
    isFollowing = false;
    unwatch();
    registrations.update([]);
  }

  try {
    await Promise.all(refresh());
  } catch (error) {
    undo();
    throw error;
  }
  return undo;
}
