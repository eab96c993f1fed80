import type { ToolError } from '../shared/errors.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { Host } from './host.js';
import type { Station } from './station.js';

export const OUTDATED: ToolError = {
  code: 'worker_start_failed',
  message: 'The tool was updated while the call waited. Call it again.',
};

/** Where a call may run. In a lane, the host is its station's. */
export interface Grant {
  host: Host;
  station?: Station;
}

/** A call, as the line that it waits in sees it. */
export interface Claim {
  readonly tool: ToolSpec;
  /** Whether it may pass a call that has stepped aside. The application's own calls may, since a hook may need them. */
  readonly mayPass: boolean;
  grant(grant: Grant): void;
  /** Its lane is reset while it holds the host. */
  interrupt(): void;
  refuse(error: ToolError): void;
}

/** Where calls wait for a host: the queue, or a lane. */
export interface Line {
  /** Takes a place. */
  join(claim: Claim): void;
  /** Asks for a host, in place of any that it holds. It is granted one when its turn comes. */
  request(claim: Claim): void;
  /** Gives the host back, or stops asking for one, and keeps the place. */
  stepAside(claim: Claim): void;
  leave(claim: Claim): void;
  /** Grants what can be granted, and says how many more workers the line could use. */
  dispatch(): number;
  /** No worker can start. Gives the claims that would wait for one for ever. */
  strand(): Claim[];
}
