import { check, FUNCTION, STRING } from '../shared/options.js';
import type { AnyPool, CallOptions, PoolOptions, ToolPool } from '../shared/tool-pool.js';
import type { Tools } from '../shared/tool.js';
import { APPROVAL } from './approvals.js';
import { Batch } from './batch.js';
import { resetLane, warmLane } from './lanes.js';
import { ownCall } from './own-call.js';
import { CALLS, checkOptionsOf } from './pool-options.js';
import { addTools, poolServices, scopeServices, type Owned } from './services.js';
import { Snapshots } from './snapshots.js';
import { describeAll } from './tool-info.js';

/** A pool and a scope have the same members, over services of their own. */
function toPool(services: Owned): AnyPool {
  const { dispatcher, ledger, owner } = services;
  const snapshots = new Snapshots(services);

  async function call(name: string, args: unknown = {}, options: CallOptions = {}): Promise<unknown> {
    check("the tool's name", name, STRING);
    checkOptionsOf('call', options);
    return ownCall(services, name, args, options);
  }

  const pool: AnyPool = {
    async run(calls, options = {}) {
      check('calls', calls, CALLS);
      checkOptionsOf('run', options);
      return new Batch(services, options).run(calls);
    },
    tools: () => describeAll(services),
    cancel: (key) => ledger.calls.get(key)?.scope.cancel() ?? false,
    decide(key, approval) {
      check('approval', approval, APPROVAL);
      const waiting = ledger.calls.get(key);
      return !!waiting?.scope.isOpen && waiting.context.services.approvals.decide(key, approval);
    },
    warm: (lane) => warmLane(services, lane),
    reset: (lane) => resetLane(services, lane),
    add(tools) {
      checkOptionsOf('add', tools);
      if (!tools.pageTools) check('worker', tools.worker, FUNCTION);
      return addTools(services, tools);
    },
    scope(options = {}) {
      checkOptionsOf('scope', options);
      if ('worker' in options || 'pageTools' in options)
        throw new TypeError('A scope gets tools of its own from add()');
      return toPool(scopeServices(services, options));
    },
    subscribe(listener) {
      check('listener', listener, FUNCTION);
      return ledger.events.subscribe(listener);
    },
    snapshot: () => snapshots.get(),
    watch(listener) {
      check('listener', listener, FUNCTION);
      return snapshots.watch(listener);
    },
    stats: () => ({ workers: dispatcher.countWorkers(), calls: { ...ledger.counts } }),
    dispose() {
      owner.cancel(new DOMException(`The ${services.name ? 'scope' : 'pool'} was disposed`, 'AbortError'));
      ledger.deliver();
    },
  };
  // The fallback is the key that compilers use for `using` where the engine has none.
  const dispose = Symbol.dispose ?? Symbol.for('Symbol.dispose');
  return Object.assign(pool, { call, [dispose]: () => pool.dispose() });
}

/** Makes a pool. Its first worker starts with the first `tools()`, `run()` or `call()`. */
export function createToolPool<Served extends Tools = Tools>(options: PoolOptions): ToolPool<Served> {
  checkOptionsOf('pool', options);
  if (!options.pageTools) check('worker', options.worker, FUNCTION);
  return toPool(poolServices(options)) as ToolPool<Served>;
}
