'use client';
import { useEffect, useInsertionEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react';
import type { AnyPool, CallSnapshot, PoolOptions, ToolPool } from '../shared/tool-pool.js';
import type { Tools } from '../shared/tool.js';
import { LivePageTools } from './live-page-tools.js';
import { LivePool } from './live-pool.js';
import { useLifetime } from './use-lifetime.js';

/** A pool that lives as long as the component. It is the same on every render, and follows the latest options. */
export function useToolPool<Served extends Tools = Tools>(options: PoolOptions = {}): ToolPool<Served> {
  const [live] = useState(() => new LivePool(options));
  // A hot reload makes every memo anew. It does not always run effects again: under StrictMode it skips them.
  const edition = useMemo(() => ({}), []);
  // Before any other kind of effect, so that those of children find the pool up to date.
  useInsertionEffect(() => live.update(options, edition));
  useLifetime(live, () => live.pool.dispose());
  return live.pool as ToolPool<Served>;
}

const NO_CALLS: readonly CallSnapshot[] = [];

/** The calls of a pool or scope that have no result yet, with their phase and progress. */
export function useCalls(pool: AnyPool): readonly CallSnapshot[] {
  return useSyncExternalStore(
    pool.watch,
    () => pool.snapshot().calls,
    () => NO_CALLS,
  );
}

/** Page tools that exist while the component is mounted. A call runs the latest render's code. */
export function usePageTools(pool: AnyPool, tools: Tools): void {
  // A ref and not a memo, which a hot reload would replace while its tools are still in the pool.
  const live = useRef<LivePageTools>(undefined);
  useEffect(() => {
    const added = (live.current = new LivePageTools(pool));
    return () => added.remove();
  }, [pool]);
  useEffect(() => live.current!.set(tools));
}
