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

export interface TicketOptions {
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
  /** Its lane lost its state since the last answer. */
  isAfterReset = false;
  /** It ran where a kill would lose state. */
  risksState = false;
  /** The job that it sent last. */
  task?: Task;
  readonly #options: TicketOptions;
  #access?: Resolvers<Grant | Failed>;
  /** Its lane was reset after it was granted a host, so it must ask for the new one. */
  #isStale = false;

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
    if (!this.#access || this.#isStale) {
      this.#access = withResolvers();
      this.#isStale = false;
      this.nesting.setHost(undefined);
      line.request(this);
      onChange();
    }
    return scope.wait(this.#access.promise);
  }

  /** Waits for a host on which the tool is set up. */
  async prepare(app: unknown, client: TicketClient): Promise<Grant | Failed> {
    const { tool, scope } = this.#options;
    const grant = await this.acquire();
    if ('error' in grant) return grant;
    scope.throwIfCancelled();

    const { host, station } = grant;
    if (tool.setupKey && host.setupOf(tool)?.status !== 'done' && !this.#isStale) {
      client.onSetUp?.();
      const options = { app, client };
      const setup = host.setupOf(tool) ?? station?.setUp(host, tool, options) ?? host.setUp(tool, options);
      const outcome = await setup.wait(client, scope);
      if (outcome.status === 'failed') return outcome;
      this.#isStale ||= outcome.status === 'again';
    }
    return this.#isStale ? this.prepare(app, client) : grant;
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
    if (this.#isStale) return this.run(request, client);

    const { host, station } = grant;
    const task = (this.task = host.start(tool, request, station ? { ...client, kept: station.keptFor(tool) } : client));
    scope.onCancel(() => task.stop('cancelled'));
    if (station && request.kind !== 'check') {
      this.isAfterReset = station.noteRun(tool) && request.kind === 'answer';
      this.risksState = (host.id !== undefined || tool.isKillable) && !tool.isDurable;
    }
    client.onStart?.(host.id);
    const outcome = await task.outcome;

    // A stopped call's result may never reach the model, so it does not count as having told of the reset.
    if (this.isAfterReset && task.phase === 'ended') station?.noteResetTold();
    return outcome as Returned<Returns[Kind]> | Failed;
  }

  /** Lets go of the host while hooks decide, and keeps the place in line. */
  stepAside(): void {
    this.#access = undefined;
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
    this.#access!.resolve(grant);
  }

  interrupt(): void {
    const isRunning = this.task?.phase === 'running' && this.task.job.kind !== 'check';
    if (isRunning) this.#options.scope.cancel();
    else this.#isStale = true;
  }

  refuse(error: ToolError): void {
    this.#options.line.leave(this);
    this.#access!.resolve(failure(error));
  }
}
