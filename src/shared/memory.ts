/** New values by key. `undefined` removes one. */
export type Changes<Value = unknown> = [key: string, value: Value | undefined][];

export function applyChanges<Value>(entries: Map<string, Value>, changes: Changes<Value>): void {
  for (const [key, value] of changes) {
    if (value === undefined) entries.delete(key);
    else entries.set(key, value);
  }
}
