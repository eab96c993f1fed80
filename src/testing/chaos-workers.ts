// Holds a pool to its rules for workers, from its events.
import { LANE_OF, PAGE_LANES, SHARED_LANES } from './chaos-tools.js';

/** Past this many waiting parents, another starts only if a parent that holds a worker or a lane is stuck on it. */
export const MAX_WAITING_WORKERS = 16;

export class WorkerAudit {
  /** By id. `script` is one added script, or the pool's own. */
  #alive = new Map();
  #scripts = [];
  /** For the pool and each live scope, its copy of each lane that it has used. */
  #lanes = new Map([[undefined, new Map()]]);
  #maxWorkers;
  #audit;
  /** The most workers that were held by parents at once, lanes aside. */
  peakParents = 0;

  constructor(audit, maxWorkers) {
    this.#audit = audit;
    this.#maxWorkers = maxWorkers;
  }

  get parents() {
    return [...this.#alive.values()].filter(({ isParent }) => isParent).length;
  }

  /** Called by a factory. Gives the id that its worker will have. */
  making(script) {
    return this.#scripts.push(script);
  }

  addScope(scope) {
    this.#lanes.set(scope, new Map());
  }

  /** Events from before the scope's end are still to be delivered, so its lanes count until they have been. */
  removeScope(scope) {
    queueMicrotask(() => this.#lanes.delete(scope));
  }

  useLane(scope, name) {
    const lanes = this.#lanes.get(SHARED_LANES.includes(name) ? undefined : scope);
    if (name && !PAGE_LANES.includes(name) && !lanes?.has(name)) lanes?.set(name, {});
    return lanes?.get(name);
  }

  onSetUp(id, { lane, user }) {
    const worker = this.#alive.get(id);
    if (!worker) return;
    worker.setUpFor = SHARED_LANES.includes(lane) ? lane : `${lane} of ${user}`;
    const { length } = [...this.#alive.values()].filter(({ setUpFor }) => setUpFor === worker.setUpFor);
    if (length > (lane === 'standby' ? 2 : 1)) this.#audit.fault(`${length} workers hold the lane ${worker.setUpFor}`);
  }

  onWorkerEvent({ type, worker: id }) {
    if (type === 'worker_starting') {
      const script = this.#scripts[id - 1];
      this.#alive.set(id, { script, calls: 0 });
      // Those that run calls, as many being stopped, and the spare.
      this.#checkCount(script, 2 * this.#maxWorkers + 1);
    } else if (type === 'worker_ended') {
      const { lane } = this.#alive.get(id);
      this.#alive.delete(id);
      if (lane) lane.heirs = [...this.#alive].flatMap(([other, { setUpFor }]) => (setUpFor ? other : []));
    }
  }

  onStart({ worker: id, name, scope }) {
    const worker = this.#alive.get(id);
    if (!worker) return;
    worker.calls++;
    const lane = this.useLane(scope, LANE_OF[name]);
    if (!lane || lane.id === id) return;
    if (this.#alive.has(lane.id)) this.#audit.fault(`The lane of ${name} has workers ${lane.id} and ${id}`);
    if (worker.lane) this.#audit.fault(`Worker ${id} serves two lanes`);
    if (name === 'standby_lane' && lane.heirs?.includes(id)) this.#audit.saw('standby took over');
    lane.id = id;
    worker.lane = lane;
  }

  /** A call that runs on this worker has made another. */
  onChild(id, parentName) {
    const worker = this.#alive.get(id);
    if (worker && !(parentName in LANE_OF)) worker.isParent = true;
    this.peakParents = Math.max(this.peakParents, this.parents);
  }

  onEnd(id) {
    const worker = this.#alive.get(id);
    if (worker && --worker.calls === 0) worker.isParent = false;
  }

  /** With no call under way, only idle workers are left: those that could run calls, and the spare. */
  checkAtRest() {
    for (const { script } of this.#alive.values()) this.#checkCount(script, this.#maxWorkers + 1);
  }

  #checkCount(script, general) {
    const own = [...this.#alive.values()].filter((worker) => worker.script === script);
    const names = [...this.#lanes.values()].flatMap((lanes) => [...lanes.keys()]);
    const lanes = names.filter((name) => (name === 'extra') === (script !== 'main'));
    const standbys = lanes.filter((name) => name === 'standby');
    const limit = general + lanes.length + standbys.length + own.filter(({ isParent }) => isParent).length;
    if (own.length > limit) this.#audit.fault(`${script} has ${own.length} workers, and may have ${limit}`);
  }
}
