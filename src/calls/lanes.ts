// `pool.warm` and `pool.reset`.
import type { PlacedTool } from '../pool/line.js';
import { NO_CALL } from '../pool/task.js';
import { Ticket } from '../pool/ticket.js';
import { CancelScope, INTERRUPTED } from '../shared/cancel-scope.js';
import { toError } from '../shared/errors.js';
import type { Lane } from '../shared/lane.js';
import type { Services } from './call.js';
import { limitOf, settingsFor } from './settings.js';

/** Runs `work` on the lane's tools. It rejects if there are none, and with the pool's reason once that is disposed. */
async function withLane(
  { catalog, lifetime }: Services,
  lane: string | Lane,
  work: (tools: PlacedTool[], scope: CancelScope) => Promise<void>,
): Promise<void> {
  const name = typeof lane === 'object' ? lane?.name : lane;
  const scope = new CancelScope(lifetime);
  try {
    scope.throwIfCancelled();
    const startError = catalog.isComplete ? undefined : await scope.wait(catalog.load());
    const tools = catalog.all().filter((tool) => tool.lane !== undefined && tool.lane === name);
    if (tools.length > 0) return await work(tools, scope);
    const lanes = [...new Set(catalog.all().flatMap((tool) => tool.lane ?? []))].join(', ') || 'none';
    throw startError ?? new TypeError(`There is no lane named "${name}". The lanes are: ${lanes}.`);
  } catch (thrown) {
    throw thrown === INTERRUPTED ? scope.reason : thrown;
  } finally {
    scope.close();
  }
}

export function warmLane(services: Services, lane: string | Lane): Promise<void> {
  const settings = settingsFor(services.defaults);
  return withLane(services, lane, async (tools, scope) => {
    for (const tool of tools) {
      const line = services.lanes.get(tool.lane!);
      if (line.isSetUp(tool)) continue;
      scope.throwIfCancelled();
      const ticket = new Ticket({ tool, line, scope, mayPass: true, onChange: services.dispatcher.wake });
      try {
        const outcome = await ticket.prepare(settings.app, {
          key: NO_CALL,
          graceMs: limitOf(settings, tool, 'cancelGraceMs'),
        });
        if ('error' in outcome) throw toError(outcome.error, outcome.severity);
      } finally {
        ticket.leave();
      }
    }
  });
}

export function resetLane(services: Services, lane: string | Lane): Promise<void> {
  return withLane(services, lane, ([tool], scope) => scope.wait(services.lanes.get(tool!.lane!).reset()));
}
