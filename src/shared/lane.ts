/** What a `setup` gets. */
export interface SetupContext {
  /** That of the call, or the `warm`, that first needed the `setup`. The lane passes it again after a kill. */
  app: unknown;
  /** Aborts on a reset, on `dispose()` and after `startTimeoutMs`. Cancelling a call does not abort it. */
  signal: AbortSignal;
  /** Sends a `progress` event for each call that is waiting. */
  progress: (value: unknown) => void;
}

/** Tools that share state. They run on one worker, one at a time, in call order. */
export interface Lane<State = unknown> {
  name: string;
  /** Runs once for all the lane's tools, off their clock, and gives their `state`. */
  setup?(context: SetupContext): State | Promise<State>;
  /** Keeps a second worker set up, to take over after a kill. Not for a `setup` that opens something exclusively. */
  standby?: boolean;
}

/** Marks the `setup` of ready-made tools that commit all their state, and so lose none with their worker. */
export const DURABLE = Symbol.for('toolpool.durable');

/** Marks the `setup` of a ready-made page tool whose work is all elsewhere, and ends when that `setup`'s signal aborts. */
export const KILLABLE = Symbol.for('toolpool.killable');

/** Infers the type of a lane's state. */
export function defineLane<State = undefined>(lane: Lane<State>): Lane<State> {
  return lane;
}
