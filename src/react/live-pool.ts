import { createToolPool } from '../calls/create-tool-pool.js';
import type { PoolOptions, ToolPool } from '../shared/tool-pool.js';
import { liveOptions, withLiveScopes } from './live-options.js';
import { LivePageTools } from './live-page-tools.js';

const NO_TOOLS = {};

/** One pool for a component's whole life, whatever becomes of its options and its code. Making it starts nothing. */
export class LivePool {
  readonly pool: ToolPool;
  readonly #pageTools: LivePageTools;
  #options: PoolOptions;
  #edition?: object;
  #removeWorker?: () => void;

  constructor(options: PoolOptions) {
    // The real pool is given wrappers, in which it could not see what is wrong with an option.
    createToolPool({ ...options, pageTools: {} }).dispose();
    this.#options = options;
    this.pool = withLiveScopes(createToolPool(liveOptions(() => this.#options)), () => this.#options.app);
    this.#pageTools = new LivePageTools(this.pool);
    this.update(options);
  }

  /** Another `edition` of the code ends the workers, so that the next call runs their script as it is by then. */
  update(options: PoolOptions, edition?: object): void {
    if (this.#edition && edition !== this.#edition) this.#dropWorker();
    this.#edition = edition;
    this.#options = options;
    this.#pageTools.set(options.pageTools ?? NO_TOOLS);
    if (options.worker) this.#removeWorker ??= this.#addWorker();
    else this.#dropWorker();
  }

  #addWorker(): () => void {
    return this.pool.add({ worker: () => this.#options.worker!() });
  }

  #dropWorker(): void {
    this.#removeWorker?.();
    this.#removeWorker = undefined;
  }
}
