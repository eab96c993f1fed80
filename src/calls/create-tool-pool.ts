import { transfer } from 'comlink';
import { Approvals } from './approvals.js';
import { Batch, type Shared } from './batch.js';
import { Events } from './events.js';
import { feed, feedStream } from './feed.js';
import { readCall } from './intake.js';
import { LaneOrder } from './lane-order.js';
import type { Policy } from '../shared/call.js';
import { CALLS, OPTION_RULES } from './pool-options.js';
import { Scheduler } from '../pool/scheduler.js';
import type { AnyPool, CallOptions, PoolOptions, ToolPool } from '../shared/tool-pool.js';
import { toError } from '../shared/errors.js';
import { check, checkOptions, FUNCTION } from '../shared/options.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { ToolInfo, Tools } from '../shared/tool.js';

function mergePolicy(pool: Policy, run: Policy): Policy {
  return {
    approve: run.approve ?? pool.approve,
    failFast: run.failFast ?? pool.failFast,
    formatError: run.formatError ?? pool.formatError,
    guardrails: {
      input: run.guardrails?.input ?? pool.guardrails?.input,
      output: run.guardrails?.output ?? pool.guardrails?.output,
    },
  };
}

function toInfo(spec: ToolSpec, timeoutMs: number): ToolInfo {
  const { hasSetup: _setup, cancelGraceMs: _grace, appOnly: _appOnly, ...tool } = spec;
  if (typeof tool.inputSchema === 'string') throw new TypeError(tool.inputSchema);
  return { ...tool, inputSchema: structuredClone(tool.inputSchema), timeoutMs: tool.timeoutMs ?? timeoutMs };
}

/** Makes a pool. Its first worker starts with the first `tools()`, `run()` or `call()`. */
export function createToolPool<Served extends Tools = Tools>(options: PoolOptions): ToolPool<Served> {
  checkOptions(options, OPTION_RULES);
  if (!options.pageTools) check('worker', options.worker, FUNCTION);
  const {
    maxWorkers = Math.min(Math.max(globalThis.navigator?.hardwareConcurrency ?? 0, 4), 8),
    timeoutMs = 30_000,
    cancelGraceMs = 250,
    startTimeoutMs = 30_000,
    maxOutputChars = 50_000,
  } = options;

  const events = new Events();
  const scheduler = new Scheduler(
    { worker: options.worker!, maxWorkers, startTimeoutMs, emit: (event) => events.emit(event) },
    options.pageTools ?? {},
  );
  if (!options.worker) scheduler.served = new Map();
  const shared: Shared = {
    timeoutMs,
    cancelGraceMs,
    maxOutputChars,
    app: options.app,
    scheduler,
    events,
    approvals: new Approvals(),
    laneOrder: new LaneOrder(),
    batches: new Set(),
    calls: new Map(),
    counts: { held: 0, deciding: 0, queued: 0, running: 0, draining: 0, reviewing: 0, done: 0 },
    lastKey: 0,
    lastBatch: 0,
  };
  let disposal: DOMException | undefined;

  function begin(batch: Batch): Batch['settled'] {
    if (disposal) batch.stop('AbortError', disposal);
    else batch.begin(0, true);
    return batch.settled;
  }

  async function call(name: string, args: unknown = {}, callOptions: CallOptions = {}): Promise<unknown> {
    checkOptions(callOptions, OPTION_RULES);
    if (callOptions.transfer) transfer(args, callOptions.transfer);
    const batch = new Batch(shared, callOptions, {}, true);
    batch.add({ name, value: args });
    const { error } = (await begin(batch))[0]!;
    const { outcome } = batch.calls[0]!;
    if (!error) return outcome!.value;
    const thrownName = error.code === 'timeout' ? 'TimeoutError' : error.code === 'cancelled' ? 'AbortError' : 'Error';
    throw toError({ name: thrownName, ...error }, outcome?.severity);
  }

  const pool: AnyPool = {
    async run(calls, runOptions = {}) {
      check('calls', calls, CALLS);
      checkOptions(runOptions, OPTION_RULES);
      const intakes = Symbol.iterator in calls ? [...calls].map(readCall) : undefined;
      const batch = new Batch(shared, runOptions, mergePolicy(options, runOptions));
      if (intakes) {
        feed(batch, intakes);
      } else if (!disposal) {
        void feedStream(batch, calls as AsyncIterable<never>);
        return batch.settled;
      }
      return begin(batch);
    },
    async tools() {
      if (disposal) throw disposal;
      await scheduler.load();
      for (const name of scheduler.served!.keys()) {
        if (scheduler.page.tools.has(name)) throw new TypeError(`${name} is both a page tool and a worker's tool`);
      }
      return scheduler.list().map((tool) => toInfo(tool, timeoutMs));
    },
    cancel(key) {
      const found = shared.calls.get(key);
      found?.cancel();
      return !!found;
    },
    subscribe(listener) {
      check('listener', listener, FUNCTION);
      // Wrapped, so that subscribing one function twice gives two subscriptions.
      const subscription: typeof listener = (event) => listener(event);
      events.listeners.add(subscription);
      return () => void events.listeners.delete(subscription);
    },
    stats() {
      const { held, queued, deciding, running, draining, reviewing } = shared.counts;
      const calls = { queued: held + queued, deciding, running: running + draining, reviewing };
      return { workers: scheduler.fleet.count(), calls };
    },
    dispose() {
      disposal ??= new DOMException('The pool was disposed', 'AbortError');
      for (const batch of shared.batches) batch.stop('AbortError', disposal);
      scheduler.dispose(disposal);
      events.flush();
    },
  };
  // The fallback is the key that compilers use for `using` where the engine has none.
  const dispose = Symbol.dispose ?? Symbol.for('Symbol.dispose');
  return Object.assign(pool, { call, [dispose]: () => pool.dispose() }) as unknown as ToolPool<Served>;
}
