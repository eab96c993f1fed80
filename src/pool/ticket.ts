import { withResolvers, type Resolvers } from '../shared/async.js';
import type { CancelScope } from '../shared/cancel-scope.js';
import type { ToolError } from '../shared/errors.js';
import { failure } from '../shared/protocol.js';
import type { Failed, Request, Returned, Returns, ToolSpec } from '../shared/protocol.js';
import type { Host } from './host.js';
import type { Claim, Line } from './line.js';
import type { Client, Task } from './task.js';

export interface TicketClient extends Client {
  /** The call waits for its tool's `setup`. */
  onSetUp?(): void;
  /** The job was sent, and its clock runs. */
  onStart?(worker: number | undefined): void;
}

export interface TicketOptions {
  tool: ToolSpec;
  mayPass: boolean;
  scope: CancelScope;
  line: Line;
  /** Hears that the line may be able to move. */
  onChange(): void;
}

/** One call's place in line, and the way to run its jobs. It holds a host from its turn until it steps aside or leaves. */
export class Ticket implements Claim {
  readonly tool: ToolSpec;
  readonly mayPass: boolean;
  /** Its lane lost its state since the last answer. */
  isAfterReset = false;
  /** The job that it sent last. */
  task?: Task;
  readonly #options: TicketOptions;
  #access?: Resolvers<Host | Failed>;

  constructor(options: TicketOptions) {
    this.tool = options.tool;
    this.mayPass = options.mayPass;
    this.#options = options;
    options.line.join(this);
  }

  /** Waits until the calls ahead have made room. */
  acquire(): Promise<Host | Failed> {
    const { line, scope, onChange } = this.#options;
    if (!this.#access) {
      this.#access = withResolvers();
      line.request(this);
      onChange();
    }
    return scope.wait(this.#access.promise);
  }

  /** Takes a job to where its tool runs, and brings back the outcome. */
  async run<Kind extends keyof Returns>(
    request: Request<Kind>,
    client: TicketClient,
  ): Promise<Returned<Returns[Kind]> | Failed> {
    const { tool, scope, line } = this.#options;
    const host = await this.acquire();
    if ('error' in host) return host;
    scope.throwIfCancelled();

    if (tool.hasSetup && request.kind !== 'check') {
      const setup = host.setUp(tool, request, client);
      if (setup.phase !== 'ended') client.onSetUp?.();
      const outcome = await scope.wait(setup.outcome);
      if (outcome.status === 'failed') return outcome;
      scope.throwIfCancelled();
    }

    const task = (this.task = host.start(tool, request, client));
    scope.onCancel(() => task.stop('cancelled'));
    client.onStart?.(host.id);
    const outcome = await task.outcome;

    // A stopped call's result may never reach the model, so it does not count as having said so.
    if (request.kind === 'answer') this.isAfterReset = line.takeResetNotice(task.phase === 'ended');
    return outcome as Returned<Returns[Kind]> | Failed;
  }

  /** Lets go of the host while hooks decide, and keeps the place in line. */
  stepAside(): void {
    this.#access = undefined;
    this.#options.line.stepAside(this);
    this.#options.onChange();
  }

  leave(): void {
    this.#options.line.leave(this);
    this.#options.onChange();
  }

  grant(host: Host): void {
    this.#access!.resolve(host);
  }

  refuse(error: ToolError): void {
    this.#options.line.leave(this);
    this.#access!.resolve(failure(error));
  }
}
