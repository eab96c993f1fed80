import { useInsertionEffect } from 'react';

/** Owners whose effect has just been cleaned up. */
const leaving = new WeakSet<object>();

/**
 * Calls `end` once the component is gone for good or has another `owner`.
 * This is an insertion effect because React also cleans up the other kinds for StrictMode, Suspense and Activity.
 */
export function useLifetime(owner: object, end: () => void): void {
  useInsertionEffect(() => {
    leaving.delete(owner);
    return () => {
      leaving.add(owner);
      // A hot reload may run the effect again within this commit.
      queueMicrotask(() => leaving.delete(owner) && end());
    };
  }, [owner]);
}
