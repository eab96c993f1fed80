// What a pool or a scope owns, and how that ends.
import { Catalog } from '../pool/catalog.js';
import { Dispatcher } from '../pool/dispatcher.js';
import { Lanes } from '../pool/lanes.js';
import type { Source } from '../pool/line.js';
import { CancelScope } from '../shared/cancel-scope.js';
import type { MoreTools, PoolOptions, ScopeOptions } from '../shared/tool-pool.js';
import { Approvals } from './approvals.js';
import type { Call, Services } from './call.js';
import { callChild } from './child-call.js';
import { Ledger } from './ledger.js';
import { inherit } from './settings.js';

/** Services, and the cancel scope that disposes them. */
export interface Owned extends Services {
  owner: CancelScope;
}

function own(owner: CancelScope, parts: Omit<Services, 'approvals' | 'lifetime' | 'callChild'>): Owned {
  // Listeners run in the order added. `lifetime` is first, so calls end as cancelled, and not as lost with their workers.
  const lifetime = new CancelScope(owner);
  owner.onCancel(() => parts.lanes.dispose());
  const approvals = new Approvals();
  parts.catalog.watch(() => approvals.forgetUnless((name) => !!parts.catalog.find(name)));
  return { ...parts, owner, lifetime, approvals, callChild };
}

export function poolServices(options: PoolOptions): Owned {
  const { maxWorkers = Math.min(Math.max(globalThis.navigator?.hardwareConcurrency ?? 0, 4), 8) } = options;
  const { startTimeoutMs = 30_000 } = options;
  const ledger = new Ledger<Call>();
  const dispatcher = new Dispatcher({ maxWorkers, startTimeoutMs, emit: (event) => ledger.emit(event) });
  const parts = { defaults: options, dispatcher, ledger, catalog: new Catalog(), lanes: new Lanes(dispatcher) };
  const services = own(new CancelScope(undefined, options.signal), parts);
  addTools(services, options);
  services.owner.onCancel(() => dispatcher.clock.dispose());
  return services;
}

let lastScope = 0;

export function scopeServices(outer: Services, options: ScopeOptions): Owned {
  const { dispatcher } = outer;
  const catalog = new Catalog(outer.catalog, options.tools);
  const services = own(new CancelScope(outer.lifetime, options.signal), {
    name: options.name ?? `scope-${++lastScope}`,
    defaults: inherit(outer.defaults, options),
    dispatcher,
    catalog,
    ledger: new Ledger(outer.ledger),
    lanes: new Lanes(dispatcher, { names: [...(options.sharedLanes ?? [])], with: outer.lanes }),
  });
  services.owner.onCancel(outer.catalog.watch(() => catalog.changed()));
  services.owner.onCancel(() => catalog.detach());
  return services;
}

/** `pool.add`. Gives the function that removes the tools. */
export function addTools({ dispatcher, catalog, ledger, owner }: Owned, { worker, pageTools }: MoreTools): () => void {
  const onPage = pageTools && dispatcher.addPageTools(pageTools);
  if (onPage) catalog.checkFree(onPage);
  const script = worker && dispatcher.addScript(worker, () => catalog.changed());
  const sources = [script, onPage].filter((source): source is Source => source !== undefined);
  for (const source of sources) catalog.add(source);

  const added = new CancelScope(owner);
  added.onCancel(() => {
    for (const source of sources) {
      for (const call of ledger.calls.values()) if (call.ticket?.tool.source === source) call.scope.cancel();
      catalog.remove(source);
      dispatcher.removeSource(source);
    }
  });
  return () => void added.cancel();
}
