import { expose, type Endpoint } from 'comlink';
import { describeTools } from '../src/runtime/describe.js';
import { Host } from '../src/runtime/host.js';
import type { Surroundings } from '../src/runtime/invocation.js';
import type { Notice, Outcome, WorkerApi } from '../src/shared/protocol.js';
import { toPlain } from '../src/shared/text.js';
import type { Tools } from '../src/shared/tool.js';
import { nextTask } from './next-task.js';
import { blobProbes } from './probe.js';

/** The worker's side of the protocol. */
export function exposeTools(tools: Tools, endpoint: Endpoint): { host: Host; notify: (notice: Notice) => void } {
  const specs = describeTools(tools);
  const notify = (notice: Notice): void => {
    try {
      endpoint.postMessage(notice);
    } catch {
      // A progress value that cannot be cloned.
      endpoint.postMessage(toPlain(notice));
    }
  };
  const surroundings: Surroundings = { notify, makeProbe: blobProbes(notify) };
  const host = new Host(tools, surroundings);

  // Calls that end in one task share a message.
  const ended: Outcome[] = [];
  const report = (outcome: Outcome): void => {
    if (ended.push(outcome) === 1) void nextTask().then(() => notify({ toolpool: 'ended', outcomes: ended.splice(0) }));
  };

  const api: WorkerApi = {
    run: (job) => host.run(job),
    runAll(jobs) {
      for (const job of jobs) void host.run(job).then(report);
    },
    async call(job, args) {
      const outcome = await host.run(job, args);
      if (outcome.error || outcome.signalled) notify({ toolpool: 'ended', outcomes: [outcome] });
      return outcome.value;
    },
    cancel: (key, reason, graceMs) => host.cancel(key, reason, graceMs),
    remember: (memory) => void (surroundings.memory = memory),
  };
  expose(api, endpoint);
  // The worker speaks first: a message sent during its top-level `await` would be lost.
  notify({ toolpool: 'ready', tools: specs });
  return { host, notify };
}
