import { toSpecs } from '../runtime/specs.js';
import type { AnyPool } from '../shared/tool-pool.js';
import type { Tool, Tools } from '../shared/tool.js';

/** Keeps page tools in a pool while their definitions are made anew, as each render of a component does. */
export class LivePageTools {
  readonly #pool: AnyPool;
  #latest: Tools = {};
  /** All that the pool knows of the latest tools, as text. */
  #declared?: string;
  #added?: { declared: string | undefined; names: Set<string>; remove(): void };
  #unwatch?: () => void;

  constructor(pool: AnyPool) {
    this.#pool = pool;
  }

  /** New code is used at once. Only a new name, description, schema or option makes the pool hear of it. */
  set(tools: Tools): void {
    if (tools === this.#latest && this.#added) return;
    this.#declared = JSON.stringify(toSpecs(tools));
    this.#latest = tools;
    this.#sync();
  }

  remove(): void {
    this.#unwatch?.();
    this.#added?.remove();
    this.#added = this.#unwatch = undefined;
  }

  #sync(): void {
    if (this.#added && this.#added.declared === this.#declared) return;
    // Removing tools cancels their calls, and it is often such a call that has changed them.
    if (this.#pool.snapshot().calls.some(({ name }) => this.#added?.names.has(name))) {
      this.#unwatch ??= this.#pool.watch(() => this.#sync());
      return;
    }
    this.remove();
    const entries = Object.entries(this.#latest).map(([name, tool]) => [name, this.#follow(name, tool)] as const);
    const remove = this.#pool.add({ pageTools: Object.fromEntries(entries) });
    this.#added = { declared: this.#declared, names: new Set(Object.keys(this.#latest)), remove };
  }

  /** A tool whose every field is that of the latest definition. */
  #follow(name: string, added: Tool): Tool {
    const run: Tool['run'] = (args, context) => {
      const tool = this.#latest[name];
      // The pool may not have heard yet that the tool is gone, or that it must ask first.
      if (!tool || (tool.needsApproval && !added.needsApproval))
        throw new Error(`${name} has changed, and did not run.`);
      return tool.run(args, context);
    };
    return new Proxy({} as Tool, {
      get: (_target, key) => (key === 'run' ? run : Reflect.get(this.#latest[name] ?? added, key)),
    });
  }
}
