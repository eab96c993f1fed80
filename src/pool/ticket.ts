import { withResolvers, type Resolvers } from '../shared/async.js';
import type { CancelScope } from '../shared/cancel-scope.js';
import type { ToolError } from '../shared/errors.js';
import { failure } from '../shared/protocol.js';
import type { Failed, Request, Returned, Returns } from '../shared/protocol.js';
import type { Claim, Grant, Line, PlacedTool } from './line.js';
import { Nesting } from './nesting.js';
import type { Client, Task } from './task.js';

export interface TicketClient extends Client {
  /** The call waits for its tool's `setup`. */
  onSetUp?(): void;
  /** The job was sent, and its clock runs. */
  onStart?(worker: number | undefined): void;
}

interface TicketOptions {
  tool: PlacedTool;
  /** The ticket of the call that made this one. */
  parent?: Ticket;
  mayPass: boolean;
  scope: CancelScope;
  line: Line;
  /** Hears that the line may be able to move. */
  onChange(): void;
}

let lastNumber = 0;

/** One call's place in line, and the way to run its jobs. It holds a host from its turn until it steps aside or leaves. */
export class Ticket implements Claim {
  readonly tool: PlacedTool;
  readonly number = ++lastNumber;
  readonly nesting: Nesting;
  readonly mayPass: boolean;
  /** Its lane has lost state, and this call's result is the one to tell the model. */
  isAfterReset = false;
  /** It ran where a kill would lose state. */
  risksState = false;
  /** The job that it sent last. */
  task?: Task;
  readonly #options: TicketOptions;
  /**
   * The line's answer, from when the ticket asks for a host. A reset of its lane can void it during any `await`, and
   * the ticket then asks again.
   */
  #grant?: Resolvers<Grant | Failed>;

  constructor(options: TicketOptions) {
    this.tool = options.tool;
    this.mayPass = options.mayPass;
    this.#options = options;
    this.nesting = new Nesting(this, options.line, options.parent?.nesting, options.onChange);
    if (options.parent) options.parent.tool.isParent = true;
    options.line.join(this);
  }

  get depth(): number {
    return this.nesting.depth;
  }

  get blocksAncestor(): boolean {
    return this.nesting.blocksAncestor;
  }

  /** Waits until the calls ahead have made room. */
  acquire(): Promise<Grant | Failed> {
    const { line, scope, onChange } = this.#options;
    if (!this.#grant) {
      this.#grant = withResolvers();
      this.nesting.setHost(undefined);
      line.request(this);
      onChange();
    }
    return scope.wait(this.#grant.promise);
  }

  /** Waits for a host on which the tool is set up. */
  async prepare(app: unknown, client: TicketClient): Promise<Grant | Failed> {
    const { tool, scope } = this.#options;
    const grant = await this.acquire();
    if ('error' in grant) return grant;
    scope.throwIfCancelled();

    const { host, station } = grant;
    if (this.#holdsGrant && tool.setupKey && host.setupOf(tool)?.status !== 'done') {
      client.onSetUp?.();
      const options = { app, client };
      const setup = host.setupOf(tool) ?? station?.setUp(host, tool, options) ?? host.setUp(tool, options);
      const outcome = await setup.wait(client, scope);
      if (outcome.status === 'failed') return outcome;
      if (outcome.status === 'again') this.#voidGrant();
    }
    return this.#holdsGrant ? grant : this.prepare(app, client);
  }

  /** Takes a job to where its tool runs, and brings back the outcome. */
  async run<Kind extends keyof Returns>(
    request: Request<Kind>,
    client: TicketClient,
  ): Promise<Returned<Returns[Kind]> | Failed> {
    const { tool, scope } = this.#options;
    const grant = await (request.kind === 'check' ? this.acquire() : this.prepare(request.app, client));
    if ('error' in grant) return grant;
    scope.throwIfCancelled();
    if (!this.#holdsGrant) return this.run(request, client);

    const { host, station } = grant;
    const task = (this.task = host.start(tool, request, station ? { ...client, kept: station.keptFor(tool) } : client));
    scope.onCancel(() => task.stop('cancelled'));
    if (station && request.kind !== 'check') {
      this.isAfterReset = station.noteRun(tool) && request.kind === 'answer';
      this.risksState = (host.isWorker || tool.isKillable) && !tool.isDurable;
    }
    client.onStart?.(host.id);
    const outcome = await task.outcome;

    // A stopped call's result may never reach the model, so it does not count as having told of the reset.
    if (this.isAfterReset && task.phase === 'ended') station?.noteResetTold();
    return outcome as Returned<Returns[Kind]> | Failed;
  }

  /** Lets go of the host while hooks decide, and keeps the place in line. */
  stepAside(): void {
    this.#voidGrant();
    this.nesting.setHost(undefined);
    this.#options.line.stepAside(this);
    this.#options.onChange();
  }

  leave(): void {
    this.nesting.leave();
    this.#options.line.leave(this);
    this.#options.onChange();
  }

  grant(grant: Grant): void {
    this.nesting.setHost(grant.host);
    this.#grant!.resolve(grant);
  }

  /** A call whose tool is running is cancelled. One that has yet to start goes on with the lane's next host. */
  interrupt(): void {
    const isRunning = this.task?.phase === 'running' && this.task.job.kind !== 'check';
    if (isRunning) this.#options.scope.cancel();
    else this.#voidGrant();
  }

  refuse(error: ToolError): void {
    this.#options.line.leave(this);
    this.#grant!.resolve(failure(error));
  }

  /** After `acquire`: whether the host that it gave is still the one to use. */
  get #holdsGrant(): boolean {
    return this.#grant !== undefined;
  }

  /** Makes the next `acquire` ask the line again. */
  #voidGrant(): void {
    this.#grant = undefined;
  }
}
