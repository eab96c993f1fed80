// What the pool has done, worked out from its events alone.
import type { PoolEvent, ToolResult } from 'toolpool';

export interface CallRecord {
  key: number;
  callId: string;
  providerCallId?: string;
  name: string;
  arguments: unknown;
  /** The call that made it. */
  parent?: CallRecord;
  children: CallRecord[];
  /** It counts toward its worker's state, but is not drawn. */
  isHidden: boolean;
  queued: number;
  /** It waits for a `setup` that has sent progress, as Python's download does. */
  isLoading?: boolean;
  started?: number;
  /** Absent on the page. */
  worker?: number;
  ended?: number;
  result?: ToolResult;
  signalled?: number;
  /** How the signal came out. */
  stopped?: { time: number; killed: boolean };
}

export interface WorkerRecord {
  id: number;
  starting: number;
  ready?: number;
  /** Until then it is a spare. */
  firstCall?: number;
  /** Its first call had been waiting while another worker was told to stop. */
  tookOver?: boolean;
  ended?: { time: number; reason: string };
}

export class Activity {
  readonly calls = new Map<number, CallRecord>();
  readonly workers = new Map<number, WorkerRecord>();
  /** The time of the last news of a call. */
  latest = 0;
  readonly #hiddenTools: Set<string>;
  #lastSignal = 0;

  constructor(hiddenTools: Set<string>) {
    this.#hiddenTools = hiddenTools;
  }

  /** Forgets what is over. */
  clear(): void {
    for (const call of this.calls.values()) if (!isLive(call)) this.calls.delete(call.key);
    for (const worker of this.workers.values()) {
      worker.tookOver = false;
      if (worker.ended) this.workers.delete(worker.id);
    }
  }

  /** Gives the call that the event was about, if any. */
  record(event: PoolEvent): CallRecord | undefined {
    const { time } = event;
    const call = 'key' in event ? this.calls.get(event.key) : undefined;
    const worker = 'worker' in event ? this.workers.get(event.worker!) : undefined;
    if (call && !call.isHidden) this.latest = time;

    switch (event.type) {
      case 'queued':
        return this.#add(event);
      case 'started':
        Object.assign(call!, { started: time, worker: event.worker });
        if (worker && !worker.firstCall)
          Object.assign(worker, { firstCall: time, tookOver: call!.queued < this.#lastSignal });
        break;
      case 'progress':
        call!.isLoading = true;
        break;
      case 'finished':
      case 'failed':
      case 'deferred':
        Object.assign(call!, { ended: time, result: event.result });
        break;
      case 'worker_starting':
        this.workers.set(event.worker, { id: event.worker, starting: time });
        break;
      case 'worker_ready':
        worker!.ready = time;
        break;
      case 'worker_signalled':
        this.#lastSignal = time;
        // A call can be signalled during its setup, before it has started.
        Object.assign(call!, { signalled: time, worker: event.worker });
        break;
      case 'worker_recovered':
        this.#endStops(event.worker, time, false);
        break;
      case 'worker_ended':
        worker!.ended = { time, reason: event.reason };
        this.#endStops(event.worker, time, true);
        break;
    }
    return call;
  }

  stateOf({ id, ready, firstCall, tookOver, ended }: WorkerRecord): string {
    const live = [...this.calls.values()].find((call) => call.worker === id && isLive(call));
    if (ended) return ended.reason.replace('_', ' ');
    if (live?.signalled) return 'stopping';
    if (tookOver) return 'spare took over';
    return live ? 'busy' : !ready ? 'starting' : firstCall ? 'idle' : 'spare';
  }

  #add(event: Extract<PoolEvent, { type: 'queued' }>): CallRecord {
    const { key, callId, providerCallId, name, time } = event;
    const parent = this.calls.get(event.parent!);
    const isHidden = this.#hiddenTools.has(name);
    // A hidden call's arguments may be a whole file, which nobody will look at.
    const args = isHidden ? undefined : event.arguments;
    const call = { key, callId, providerCallId, name, arguments: args, parent, children: [], isHidden, queued: time };
    this.calls.set(key, call);
    if (!isHidden) parent?.children.push(call);
    return call;
  }

  #endStops(worker: number, time: number, killed: boolean): void {
    for (const call of this.calls.values()) {
      if (call.worker !== worker || !call.signalled || call.stopped) continue;
      call.stopped = { time, killed };
      if (!call.isHidden) this.latest = time;
    }
  }
}

/** It has no result yet, or its tool has still to stop. */
export const isLive = (call: CallRecord): boolean => !call.ended || (!!call.signalled && !call.stopped);

export function statusOf({ result, started, isLoading }: CallRecord): string {
  return result?.status ?? (started ? 'running' : isLoading ? 'loading' : 'waiting');
}
