// An audit of a pool that relies on its workers, events and results, not on its own counts.
import { LANE_OF, REPAIRABLE, SHARED_LANES } from './chaos-tools.js';
import { endingOf, faultIn, mayHaveRun } from './chaos-verdict.js';
import { WorkerAudit } from './chaos-workers.js';

const ENDS = ['finished', 'failed', 'deferred'];

export class Audit {
  faults = [];
  /** How often each kind of ending and event came. */
  seen = {};
  /** The calls with no result yet, by key. */
  open = new Map();
  /** The tokens of calls that succeeded, and whose tools have not been heard from. */
  unheard = new Set();
  liveWorkers = 0;
  peakWorkers = 0;
  workers;
  #startsFail;
  #runs;
  #mostRuns;
  #urls = new Set();
  #original = { createObjectURL: URL.createObjectURL, revokeObjectURL: URL.revokeObjectURL };

  /** Tokens are below `tokens`. Their counts take all their room at once, so that the audit's own heap is steady. */
  constructor({ tokens, maxWorkers, startsFail = false }) {
    this.workers = new WorkerAudit(this, maxWorkers);
    this.#startsFail = startsFail;
    this.#runs = new Uint8Array(tokens);
    this.#mostRuns = new Uint8Array(tokens);
    URL.createObjectURL = (blob) => {
      const url = this.#original.createObjectURL(blob);
      if (this.#urls.add(url).size > 2 * this.liveWorkers) this.fault('A worker has over two blob URLs');
      return url;
    };
    URL.revokeObjectURL = (url) => (this.#urls.delete(url), this.#original.revokeObjectURL(url));
  }

  fault(text) {
    if (this.faults.length < 20) this.faults.push(text);
  }

  saw(kind) {
    this.seen[kind] = (this.seen[kind] ?? 0) + 1;
  }

  /** What a tool has noted. */
  hear({ ran, fault, setup, setUp, worker }) {
    if (fault) this.fault(fault);
    if (setup) this.saw(`setup: ${setup}`);
    if (setUp) this.saw('set up');
    if (setUp?.lane) this.workers.onSetUp(worker, setUp);
    if (ran === undefined) return;
    if (ran >= this.#runs.length) this.fault(`There is no room to count token ${ran}`);
    this.#runs[ran]++;
    this.unheard.delete(ran);
  }

  /** A worker factory. `make` gets the id that the worker will have. */
  factory(script, make) {
    return () => {
      const worker = make(this.workers.making(script));
      const terminate = worker.terminate.bind(worker);
      this.peakWorkers = Math.max(this.peakWorkers, ++this.liveWorkers);
      return Object.assign(worker, { terminate: () => (this.liveWorkers--, terminate()) });
    };
  }

  /** Follows the pool, and gives it as a user: `{ pool, name }`. */
  follow(pool) {
    pool.subscribe((event) => (event.type.startsWith('worker_') ? this.#onWorker(event) : this.#onCall(event)));
    return { pool };
  }

  /** Makes a scope, as a user that can also `leave`. */
  scope(outer, name, { app, ...options } = {}) {
    const pool = outer.scope({ name, app: { user: name, ...app }, sharedLanes: SHARED_LANES, ...options });
    const checkOwn = (thing) => thing.scope === name || this.fault(`${name} saw ${JSON.stringify(thing)}`);
    pool.subscribe(checkOwn);
    pool.watch(() => pool.snapshot().calls.forEach(checkOwn));
    this.workers.addScope(name);
    const leave = () => {
      if (pool.snapshot().calls.length > 0) this.saw('scope disposed with calls');
      pool.dispose();
      this.workers.removeScope(name);
    };
    return { pool, name, leave };
  }

  /** `warm` or `reset`, which may fail only as a setup does, or because its lane or scope is gone. */
  async tend({ pool, name }, verb, lane) {
    this.workers.useLane(name, lane);
    try {
      await pool[verb](lane);
      this.saw(verb);
    } catch (error) {
      const isGone = error.name === 'AbortError' || lane === 'extra' || this.#startsFail;
      const isSetup = verb === 'warm' && /Its setup|crashed|be killed/.test(error.message);
      if (!isGone && !isSetup) this.fault(`${verb}('${lane}') threw ${error}`);
    }
  }

  /** The results of a batch, for the plans that they answer. Each plan has the `call` that was sent. */
  judgeBatch(plans, results) {
    if (new Set(results.map(({ callId }) => callId)).size < results.length) this.fault('A callId was repeated');
    for (const [index, result] of results.entries()) {
      const { call, ...plan } = plans[index];
      const isOk = result.status === 'ok';
      const isNamed = result.name === plan.name || (!isOk && result.name === call.name);
      if (!isNamed || result.providerCallId !== (call.id?.trim() || undefined)) this.fault(`Mispaired: ${plan.token}`);
      if (isOk && plan.flaw in REPAIRABLE) this.saw(`repaired: ${plan.flaw}`);
      if (result.reset) this.saw('told of lost state');
      this.#judge(plan, result, false);
    }
  }

  /** For when every batch has settled. */
  checkEmpty({ pool, name = 'The pool' }) {
    if (this.open.size > 0) this.fault(`Calls were lost: ${[...this.open.keys()]}`);
    const isEmpty = !Object.values(pool.stats().calls).some(Boolean) && pool.snapshot().calls.length === 0;
    if (!isEmpty) this.fault(`${name} still counts calls`);
  }

  /** For when the pool has been disposed. */
  finish() {
    Object.assign(URL, this.#original);
    this.#runs.forEach((count, token) => {
      const most = this.#mostRuns[token];
      if (count > most) this.fault(`Token ${token} ran ${count} times, not ${most}`);
    });
    if (this.unheard.size > 0) this.fault(`Tokens succeeded without running: ${[...this.unheard]}`);
    if (this.liveWorkers > 0) this.fault(`${this.liveWorkers} workers outlived the pool`);
    if (this.#urls.size > 0) this.fault(`${this.#urls.size} blob URLs outlived the pool`);
  }

  #judge(plan, result, isChild) {
    const { token, name } = plan;
    const fault = faultIn(plan, result, { isChild, startsFail: this.#startsFail });
    if (fault) this.fault(`${fault}: ${JSON.stringify([{ ...plan, children: undefined }, result])}`);
    if (mayHaveRun(plan, result, isChild)) this.#mostRuns[token] = 1;
    this.saw(`${isChild ? 'child: ' : ''}${endingOf(result)}`);
    if (name === 'code') this.saw(`code: ${endingOf(result)}`);
    if (result.status !== 'ok') return;
    if (this.#runs[token] === 0) this.unheard.add(token);
    if (name.startsWith('extra')) this.saw(`added: ${name}`);
    if (isChild) this.saw(`child ran: ${name}`);
  }

  #onWorker(event) {
    if (event.reason) this.saw(`worker: ${event.reason}`);
    this.workers.onWorkerEvent(event);
  }

  #onCall(event) {
    const { type, key } = event;
    if (type === 'queued') return this.#onQueued(event);
    if (type === 'background_error') return;
    const call = this.open.get(key);
    if (!call) return this.fault(`Key ${key} gave ${type} after its answer`);
    if (type === 'started') {
      if (call.started) this.fault(`Key ${key} started twice`);
      call.started = event;
      this.workers.onStart(event);
    }
    if (ENDS.includes(type)) this.#onEnd(call, event);
  }

  #onQueued(event) {
    const parent = this.open.get(event.parent);
    this.open.set(event.key, { queued: event, parent, children: 0 });
    this.workers.useLane(event.scope, LANE_OF[event.name.replace('functions.', '').toLowerCase()]);
    if (event.parent === undefined) return;
    if (!parent?.started) return this.fault(`Key ${event.key} has no running parent`);
    if (parent.queued.scope !== event.scope) this.fault(`Key ${event.key} left its parent’s scope`);
    parent.children++;
    this.workers.onChild(parent.started.worker, parent.started.name);
  }

  #onEnd({ queued, started, parent, children }, { key, result }) {
    this.open.delete(key);
    this.workers.onEnd(started?.worker);
    if (result.callId !== queued.callId) this.fault(`Key ${key} was answered under another id`);
    if (children > 0) this.fault(`${children} children outlived key ${key}`);
    if (!parent) return;
    parent.children--;
    if (parent.queued.name === 'code') this.saw(`called by code: ${endingOf(result)}`);
    if (queued.arguments.loose && result.status === 'cancelled') this.saw('loose child cancelled');
    this.#judge(queued.arguments, result, true);
  }
}

/** Answers each call of a pool or scope that waits for `decide`, as its plan says, once `ready()` has resolved. */
export function decideAll(audit, pool, ready) {
  const asked = new Set();
  pool.watch(() => {
    for (const { key, phase, arguments: plan } of pool.snapshot().calls) {
      if (phase !== 'awaiting_approval' || asked.has(key)) continue;
      asked.add(key);
      void ready().then(() => {
        if (pool.decide(key, { decision: plan.decision })) audit.saw('decided');
        asked.delete(key);
      });
    }
  });
}
