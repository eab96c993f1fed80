import { severityOf } from '../shared/errors.js';
import {
  failure,
  returned,
  SERVICE,
  toolFailure,
  type Failed,
  type Job,
  type Outcome,
  type Repaired,
  type Returned,
  type Service,
  type StopReason,
} from '../shared/protocol.js';
import { cut } from '../shared/text.js';
import type { Tool, Tools } from '../shared/tool.js';
import { failureOf, show, showAsJson, toAnswer } from './answer.js';
import { Invocation, type Environment } from './invocation.js';
import { Unreadable } from './repair/repairs.js';
import { findSetups, type SetupSource } from './setups.js';
import { toChecked, Validator } from './validate.js';

function toFailure(thrown: unknown, { job, stopped }: Invocation): Failed {
  const severity = stopped && thrown === stopped.reason ? 'aborted' : severityOf(thrown);
  return toolFailure(thrown, job.maxOutputChars, severity);
}

/** Runs jobs on tools. One lives in each worker, and others on the page for page tools. */
export class Runner {
  readonly running = new Map<number, Invocation>();
  /** The job that ended last, whose loose ends may still be running. */
  last?: Invocation;
  readonly #tools: Map<string, { tool: Tool; validator: Validator }>;
  readonly #environment: Environment;
  readonly #setups: Map<string, SetupSource>;
  /** What each `setup` gave, by its key. */
  readonly #states = new Map<string | undefined, { state: unknown; setup: Invocation }>();

  constructor(tools: Tools, environment: Environment) {
    this.#tools = new Map(
      Object.entries(tools).map(([name, tool]) => [name, { tool, validator: new Validator(name, tool) }]),
    );
    this.#setups = findSetups(tools);
    this.#environment = environment;
  }

  /** Never rejects. */
  async run(job: Job): Promise<Outcome> {
    const invocation = new Invocation(job, this.#environment);
    this.running.set(job.id, invocation);
    let outcome: Returned | Failed;
    try {
      outcome = await this.#perform(invocation);
    } catch (thrown) {
      outcome = toFailure(thrown, invocation);
    }
    invocation.end();
    this.running.delete(job.id);
    this.last = invocation;
    if (!invocation.stopped) return outcome;
    return { status: 'stopped', thrown: outcome.status === 'failed' ? outcome : undefined };
  }

  stop(id: number, reason: StopReason, graceMs: number): void {
    const invocation = this.running.get(id) ?? this.last;
    if (invocation?.job.id === id) invocation.stop(reason, graceMs);
  }

  reply(id: number, number: number, answer: Returned | Failed): void {
    this.running.get(id)?.reply(number, answer);
  }

  /** Aborts the signal of each `setup`, so that on the page, where nothing is terminated, it can clean up. */
  dropStates(): void {
    for (const { setup } of this.#states.values()) setup.stop('cancelled');
    this.#states.clear();
  }

  async #perform(invocation: Invocation): Promise<Returned | Failed> {
    const { id, kind, name, input, maxOutputChars } = invocation.job;
    const { tool, validator } = this.#tools.get(name)!;
    const source = this.#setups.get(name);
    if (kind === 'setup') {
      const state = await source!.owner.setup!(invocation.setupContext());
      // On the page nothing kills a setup that ran out of time, and its successor may have finished by now.
      invocation.throwIfStopped();
      this.#states.set(source!.key, { state, setup: invocation });
      return returned(undefined);
    }

    const state = this.#states.get(source?.key)?.state;
    if (kind === 'service' && input.form === 'value') {
      const service: Service = Reflect.get(tool, SERVICE);
      return returned(await service.run(input.value, invocation.context(state)));
    }

    let args: unknown;
    try {
      const onRepair = (repaired: Repaired): void => this.#environment.notify({ toolpool: 'repaired', id, repaired });
      args = await validator.validate(input, onRepair);
    } catch (thrown) {
      if (!(thrown instanceof Unreadable)) throw thrown;
      return failure({ code: thrown.code, message: cut(thrown.message, maxOutputChars) });
    }
    if (kind === 'check') return returned(toChecked(tool, args));

    invocation.throwIfStopped();
    const value = await tool.run(args, invocation.context(state));
    invocation.throwIfStopped();

    const code = failureOf(value);
    if (kind === 'value' && !code) return returned(value);
    if (kind === 'shown' && !code) return returned(await show(value));
    if (kind === 'json' && !code) return returned(showAsJson(value));
    const answer = await toAnswer(value, maxOutputChars);
    return code ? { ...failure({ code, message: answer.content }), answer } : returned(answer);
  }
}
