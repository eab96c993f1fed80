import { toSpecs } from '../runtime/describe.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { Tools } from '../shared/tool.js';

/** What a call was admitted and placed by. Other fields may differ between workers, as a dated description does. */
const RULES = ['needsApproval', 'appOnly', 'readOnly', 'lane', 'concurrency', 'setupKey'] as const;

/** Whether a call that was admitted for one version of a tool may run on the other. */
export const hasSameRules = (tool: ToolSpec, other: ToolSpec | undefined): boolean =>
  tool === other || RULES.every((rule) => tool[rule] === other?.[rule]);

export const byName = (tools: ToolSpec[]): Map<string, ToolSpec> => new Map(tools.map((tool) => [tool.name, tool]));

/** Knows which tools exist, and where they run. */
export class Catalog {
  readonly pageTools: Tools;
  readonly #onPage: Map<string, ToolSpec>;
  #inWorkers?: Map<string, ToolSpec>;

  constructor(pageTools: Tools, hasWorkers: boolean) {
    this.pageTools = pageTools;
    this.#onPage = byName(toSpecs(pageTools));
    if (!hasWorkers) this.#inWorkers = new Map();
  }

  /** False until a worker has said what it serves. */
  get isComplete(): boolean {
    return this.#inWorkers !== undefined;
  }

  /** Takes a new worker's word for what workers serve: a deployment may have changed it since the last one started. */
  update(served: Map<string, ToolSpec>): void {
    this.#inWorkers = served;
  }

  find(name: string): ToolSpec | undefined {
    return this.#onPage.get(name) ?? this.#inWorkers?.get(name);
  }

  isOnPage({ name }: ToolSpec): boolean {
    return this.#onPage.has(name);
  }

  isCurrent(tool: ToolSpec): boolean {
    return hasSameRules(tool, this.find(tool.name));
  }

  all(): ToolSpec[] {
    return [...(this.#inWorkers?.values() ?? []), ...this.#onPage.values()];
  }

  /** The tools that a model may call. */
  list(): ToolSpec[] {
    return this.all().filter((tool) => !tool.appOnly);
  }

  checkNames(): void {
    for (const name of this.#inWorkers?.keys() ?? []) {
      if (this.#onPage.has(name)) throw new TypeError(`${name} is both a page tool and a worker's tool`);
    }
  }
}
