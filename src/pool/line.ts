import type { ToolError } from '../shared/errors.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { Host } from './host.js';
import type { Station } from './station.js';

export const OUTDATED: ToolError = {
  code: 'worker_start_failed',
  message: 'The tool was updated while the call waited. Call it again.',
};

/** Tools that were given together, and run in one kind of place: a worker's script, or a set of page tools. */
export interface Source {
  readonly isOnPage: boolean;
  /** Rises with each source of its kind. */
  readonly addedAt: number;
  /** Absent until a worker has said what it serves. */
  readonly tools: ReadonlyMap<string, PlacedTool> | undefined;
  /** For its tools without a lane. */
  readonly line: Line;
  /** Finds out its tools, which may take a worker. Gives the error if none starts. */
  load(): Promise<Error | undefined>;
  /** False once the source is removed, or a deployment has changed the tool's rules. */
  isCurrent(tool: ToolSpec): boolean;
  /** Gives a lane a host for good, if one is free. */
  pin(tool: ToolSpec): Host | undefined;
  dispose(): void;
}

export interface PlacedTool extends ToolSpec {
  source: Source;
  /** Set once one of its calls has made a nested call. */
  isParent?: boolean;
}

/** Where a call may run. In a lane, the host is its station's. */
export interface Grant {
  host: Host;
  station?: Station;
}

/** A call, as the line that it waits in sees it. */
export interface Claim {
  readonly tool: PlacedTool;
  /** Rises with each call. */
  readonly number: number;
  /** How many calls it is nested in. */
  readonly depth: number;
  /** Whether it may pass a call that has stepped aside. The application's own calls may, since a hook may need them. */
  readonly mayPass: boolean;
  /** Whether an ancestor that holds a worker or a lane can get no further until this call starts. */
  readonly blocksAncestor: boolean;
  grant(grant: Grant): void;
  refuse(error: ToolError): void;
  /** Its lane is reset while it holds the host. */
  interrupt(): void;
}

/** Where calls wait for a host: a source's own line, or a lane. */
export interface Line {
  /** Who has it, in a line that serves one call at a time. */
  readonly holder?: Claim;
  /** Takes a place. */
  join(claim: Claim): void;
  /** Asks for a host, which it is granted when its turn comes. A lane first takes back the one that it holds. */
  request(claim: Claim): void;
  /** Gives the host back, or stops asking for one, and keeps the place. */
  stepAside(claim: Claim): void;
  leave(claim: Claim): void;
}
