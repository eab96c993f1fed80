import { Dispatcher } from '../pool/dispatcher.js';
import { CancelScope } from '../shared/cancel-scope.js';
import { check, FUNCTION } from '../shared/options.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { AnyPool, CallOptions, PoolOptions, ToolPool } from '../shared/tool-pool.js';
import type { ToolInfo, Tools } from '../shared/tool.js';
import { Approvals } from './approvals.js';
import { Batch } from './batch.js';
import type { Services } from './call.js';
import { resetLane, warmLane } from './lanes.js';
import { Ledger } from './ledger.js';
import { ownCall } from './own-call.js';
import { CALLS, checkOptionsOf } from './pool-options.js';
import { Settings } from './settings.js';

function toInfo(spec: ToolSpec, settings: Settings): ToolInfo {
  const { name, description, inputSchema, concurrency, lane, readOnly, failFast, needsApproval } = spec;
  if (typeof inputSchema === 'string') throw new TypeError(inputSchema);
  const timeoutMs = settings.of(spec, 'timeoutMs');
  const flags = { readOnly, failFast, needsApproval };
  return { name, description, inputSchema: structuredClone(inputSchema), timeoutMs, concurrency, lane, ...flags };
}

function makeServices(options: PoolOptions, owner: CancelScope): Services {
  const {
    worker,
    pageTools = {},
    maxWorkers = Math.min(Math.max(globalThis.navigator?.hardwareConcurrency ?? 0, 4), 8),
    startTimeoutMs = 30_000,
  } = options;
  const ledger = new Ledger();
  const emit = ledger.emit.bind(ledger);
  const dispatcher = new Dispatcher({ worker, pageTools, maxWorkers, startTimeoutMs, emit });
  const lifetime = new CancelScope(owner);
  return { dispatcher, ledger, approvals: new Approvals(), lifetime };
}

/** Makes a pool. Its first worker starts with the first `tools()`, `run()` or `call()`. */
export function createToolPool<Served extends Tools = Tools>(options: PoolOptions): ToolPool<Served> {
  checkOptionsOf('pool', options);
  if (!options.pageTools) check('worker', options.worker, FUNCTION);
  const owner = new CancelScope(undefined, options.signal);
  const services = makeServices(options, owner);
  const { dispatcher, ledger, lifetime } = services;
  // Listeners run in the order added, so `lifetime` goes first, and calls end as cancelled, and not as lost with their workers.
  owner.onCancel(() => dispatcher.dispose());

  async function call(name: string, args: unknown = {}, callOptions: CallOptions = {}): Promise<unknown> {
    checkOptionsOf('call', callOptions);
    return ownCall(services, new Settings(options, callOptions), { ...callOptions, name, args });
  }

  const pool: AnyPool = {
    async run(calls, runOptions = {}) {
      check('calls', calls, CALLS);
      checkOptionsOf('run', runOptions);
      return new Batch(services, new Settings(options, runOptions), runOptions).run(calls);
    },
    async tools() {
      const error = await lifetime.wait(dispatcher.load()).catch(() => Promise.reject(lifetime.reason));
      if (error) throw error;
      dispatcher.catalog.checkNames();
      return dispatcher.catalog.list().map((tool) => toInfo(tool, new Settings(options, {})));
    },
    cancel: (key) => ledger.find(key)?.scope.cancel() ?? false,
    warm: (lane) => warmLane(services, new Settings(options, {}), lane),
    reset: (lane) => resetLane(services, lane),
    subscribe(listener) {
      check('listener', listener, FUNCTION);
      return ledger.subscribe(listener);
    },
    stats: () => ({ workers: dispatcher.fleet.count(), calls: { ...ledger.counts } }),
    dispose() {
      owner.cancel(new DOMException('The pool was disposed', 'AbortError'));
      ledger.deliver();
    },
  };
  // The fallback is the key that compilers use for `using` where the engine has none.
  const dispose = Symbol.dispose ?? Symbol.for('Symbol.dispose');
  return Object.assign(pool, { call, [dispose]: () => pool.dispose() }) as unknown as ToolPool<Served>;
}
