// `pool.warm` and `pool.reset`.
import { CancelScope, INTERRUPTED } from '../shared/cancel-scope.js';
import { toError } from '../shared/errors.js';
import type { Lane } from '../shared/lane.js';
import type { ToolSpec } from '../shared/protocol.js';
import type { Services } from './call.js';
import type { Settings } from './settings.js';

/** Runs `work` on the lane's tools. It rejects if there are none, and with the pool's reason once that is disposed. */
async function withLane(
  { dispatcher, lifetime }: Services,
  lane: string | Lane,
  work: (tools: ToolSpec[], scope: CancelScope) => Promise<void>,
): Promise<void> {
  const { catalog } = dispatcher;
  const name = typeof lane === 'object' ? lane?.name : lane;
  const scope = new CancelScope(lifetime);
  try {
    scope.throwIfCancelled();
    const startError = catalog.isComplete ? undefined : await scope.wait(dispatcher.load());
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

export function warmLane(services: Services, settings: Settings, lane: string | Lane): Promise<void> {
  const { dispatcher } = services;
  return withLane(services, lane, async (tools, scope) => {
    for (const tool of tools) {
      if (dispatcher.laneOf(tool).isSetUp(tool)) continue;
      const ticket = dispatcher.join(tool, scope, { mayPass: true });
      try {
        const outcome = await ticket.prepare(settings.app, { key: 0, graceMs: settings.of(tool, 'cancelGraceMs') });
        if ('error' in outcome) throw toError(outcome.error, outcome.severity);
      } finally {
        ticket.leave();
      }
    }
  });
}

export function resetLane(services: Services, lane: string | Lane): Promise<void> {
  return withLane(services, lane, ([tool], scope) => scope.wait(services.dispatcher.reset(tool!)));
}
