import { expose, type Endpoint } from 'comlink';
import { toSpecs } from '../src/runtime/specs.js';
import type { Environment } from '../src/runtime/invocation.js';
import { Runner } from '../src/runtime/runner.js';
import { checkDepth, cloneWith, seal, toParcel } from '../src/shared/clone.js';
import { describeThrown } from '../src/shared/errors.js';
import { toolFailure, type Flags, type Job, type Notice, type WorkerApi } from '../src/shared/protocol.js';
import { toPlain } from '../src/shared/text.js';
import type { Tools } from '../src/shared/tool.js';
import { Outbox } from './outbox.js';
import { probe } from './probe.js';

/** A progress value fails no call. It goes as it is, or else as its JSON, or else as the reason why it cannot. */
function sendProgress(send: (value: unknown) => void, value: unknown): void {
  try {
    checkDepth(value);
    try {
      send(value);
    } catch {
      send(toPlain(value));
    }
  } catch (thrown) {
    send(describeThrown(thrown).message);
  }
}

/** The worker's side of the protocol. */
export function exposeTools(tools: Tools, endpoint: Endpoint): { runner: Runner; notify: (notice: Notice) => void } {
  // A function cannot be sent, and a tool that has one runs only on the page.
  const specs = toSpecs(tools).map((spec) => ({ ...spec, describeWith: undefined }));
  const outbox = new Outbox();
  let currentFlags: Flags;

  function notify(notice: Notice): void {
    if (notice.toolpool === 'progress') {
      return sendProgress((value) => endpoint.postMessage({ ...notice, value }), notice.value);
    }
    const question = notice.toolpool === 'question' ? notice.question : undefined;
    if (question?.kind === 'call') checkDepth(question.args);
    const moved = question?.kind === 'commit' ? toParcel(question.changes).transfer : [];
    cloneWith((plain) => endpoint.postMessage(plain, moved), notice);
  }

  const environment: Environment = {
    notify,
    probeFor(job) {
      const flags = currentFlags;
      return (hasAsked) => probe(job, flags, notify, hasAsked ? Infinity : job.sentAt + job.timeoutMs);
    },
  };
  const runner = new Runner(tools, environment);

  async function run(job: Job): Promise<void> {
    const { id } = job;
    const outcome = await runner.run(job);
    const givesValue = job.kind === 'value' || job.kind === 'service';
    if (!givesValue || outcome.status !== 'returned') return outbox.add({ id, outcome });
    try {
      // Copied now, so that a value which cannot be sent fails its own job, and not the message that it shares.
      const { value, transfer } = seal(toParcel(outcome.value));
      outbox.add({ id, outcome: { status: 'returned', value, transfer } }, transfer);
    } catch (thrown) {
      outbox.add({ id, outcome: toolFailure(thrown, job.maxOutputChars) });
    }
  }

  const api: WorkerApi = {
    run(jobs) {
      // Jobs that came in one message share one `app`, and each call must have a copy of its own.
      for (const job of jobs.slice(1)) job.app &&= structuredClone(job.app);
      outbox.expect(jobs.length);
      for (const job of jobs) void run(job);
      return outbox.next();
    },
    stop: (id, reason, graceMs) => runner.stop(id, reason, graceMs),
    setFlags: (flags) => void (currentFlags = flags),
    reply: (id, number, answer) => runner.reply(id, number, answer),
  };
  expose(api, endpoint);
  // The worker speaks first: a message sent during its top-level `await` would be lost.
  notify({ toolpool: 'ready', tools: specs });
  return { runner, notify };
}
