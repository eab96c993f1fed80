// Shared by the workspace's Vitest tests, its Playwright workers and the benchmark.
import { never, tool } from './calls.js';

/** `count` files under `folder`, a hundred to a subfolder. */
export const smallFiles = (folder, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`${folder}/${Math.floor(n / 100)}/${n}.txt`, `Line ${n}\n`]),
  );

/** An application's own tools on the workspace's lane. */
export const neighbours = {
  count: tool((_args, { state }) => String(++state.count), { lane: 'workspace', setup: () => ({ count: 0 }) }),
  hang: tool((_args, { progress }) => (progress('hanging'), never()), { lane: 'workspace', cancelGraceMs: 0 }),
};

/** Has the lane's worker killed, so that the next call finds only what the page or the database kept. */
export async function killLane(pool) {
  const unsubscribe = pool.subscribe(({ type, key }) => type === 'progress' && pool.cancel(key));
  await pool.run([{ name: 'hang' }]);
  unsubscribe();
}

export async function readTexts(pool, paths) {
  const files = Object.entries(await pool.call('workspace_read', { paths }));
  return Object.fromEntries(files.map(([path, bytes]) => [path, new TextDecoder().decode(bytes)]));
}
