// The pool of a chaos run, its scopes, and what the application does to them while calls run.
import { createToolPool } from 'toolpool';
import { decideAll } from '../../../src/testing/chaos-audit.js';
import { chaosPageTools } from '../../../src/testing/chaos-tools.js';
import { codeTool } from './chaos-code.js';
import { dice } from './chaos-dice.js';
import { TREE_TOOLS } from './chaos-plan.js';

export const MAX_WORKERS = 4;
const LANES = { first: 1, second: 1, standby: 2, page: 1, extra: 1 };

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function setStage(audit, seed) {
  const { random, pick } = dice(~seed);
  const factory = (script, place) =>
    audit.factory(script, (id) => {
      const name = JSON.stringify({ place, id, seed });
      return new Worker(new URL('../chaos.worker.ts', import.meta.url), { type: 'module', name });
    });
  new BroadcastChannel('notes').onmessage = ({ data }) => audit.hear(data);
  const { page, extraPage } = chaosPageTools((news) => audit.hear(news));
  const pool = createToolPool({
    worker: factory('main', 'main'),
    pageTools: { ...page, code: codeTool(Object.keys(TREE_TOOLS), (news) => audit.hear(news)) },
    app: { user: 'pool' },
    maxWorkers: MAX_WORKERS,
    timeoutMs: 100,
    cancelGraceMs: 20,
    approve: (call) => sleep(1).then(() => ({ decision: call.arguments.decision })),
  });

  let made = 0;
  const addExtras = () => pool.add({ worker: factory(`extra ${++made}`, 'extra'), pageTools: extraPage });
  const makeScope = (options) => audit.scope(pool, `scope ${++made}`, options);
  function makeWaitingScope() {
    const scope = makeScope({ approve: 'wait' });
    decideAll(audit, scope.pool, () => sleep(1));
    return scope;
  }
  const users = [audit.follow(pool), makeScope(), makeWaitingScope()];
  let removeExtras = addExtras();

  const tend = (verb) => audit.tend(users[Math.floor(random() * users.length)], verb, pick(LANES));
  function replaceScope(index, make) {
    users[index].leave();
    users[index] = make();
  }
  // In turn and not drawn, so that even a short run has each.
  const upsets = [
    () => tend('warm'),
    () => tend('reset'),
    () => replaceScope(1, makeScope),
    () => tend('reset'),
    () => removeExtras(),
    () => (removeExtras = addExtras()),
    () => tend('warm'),
    () => replaceScope(2, makeWaitingScope),
  ];
  let upsetCount = 0;
  return { pool, users, makeScope, upset: () => upsets[upsetCount++ % upsets.length]() };
}
