// What the page says to worker.js. The model's code shares that worker, so nothing that comes back is trusted.
import type { SyncAnswer } from '../workspace/sync.js';
import type { Reply } from '../sandbox/relay.js';

export interface Package {
  /** Its name in the lock file. A wheel that is not in there has none. */
  name?: string;
  fileName: string;
  bytes: ArrayBuffer;
}

/** One at a time. Each gets an `answer`. */
export interface Orders {
  /** Answers with a new snapshot, or `null` if this Pyodide has none. It comes before any of the model's code runs. */
  start: object;
  /** Answers with the modules that this code imports and that are not installed. */
  missingImports: string;
  /** Answers with the errors, as text. */
  install: Package[];
  /** Answers with an `Ending`. */
  run: { code: string; flag: string; limit: number };
}

/** At any time, with no answer. */
export interface Notes {
  stop: undefined;
  reply: Reply;
  catchUp: SyncAnswer;
  /** The last run's changes were committed. */
  accept: undefined;
}

export interface Ending {
  /** What was printed, and then the last value or the traceback. */
  text?: unknown;
  failed?: unknown;
  /** The module whose import failed the run. */
  missing?: unknown;
  cancelledTasks?: unknown;
  /** For a failure: whether it had changed files. */
  hadChanges?: unknown;
  /** For a success, unless they are over the workspace's limits. */
  changes?: unknown;
  figures?: unknown;
}
