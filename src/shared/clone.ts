// Values that cross threads as they are, not as JSON: `app`, progress, and what `pool.call` takes and gives.

/** A message that is deeper than the receiver's stack is dropped there, and its sender never hears of it. */
const MAX_LEVELS = 1_000;

const isContainer = (value: unknown): value is object => typeof value === 'object' && value !== null;

function membersOf(value: object): unknown[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Map || value instanceof Set) return [...value.keys(), ...value.values()];
  return ArrayBuffer.isView(value) ? [] : Object.values(value);
}

/** Pass `seen` unless the value is known to be a tree, as parsed JSON is. */
export function isDeeperThan(levels: number, value: unknown, seen?: Set<object>): boolean {
  if (!isContainer(value) || seen?.has(value)) return false;
  if (levels === 0) return true;
  seen?.add(value);
  return membersOf(value).some((member) => isDeeperThan(levels - 1, member, seen));
}

export function checkDepth(value: unknown): void {
  if (isDeeperThan(MAX_LEVELS, value, new Set())) {
    throw new RangeError(`The value is nested more than ${MAX_LEVELS} levels deep, which is too deep to send`);
  }
}

/** A proxy cannot be told from what it wraps, so every array, map, set and ordinary object is copied. */
function withoutProxies(value: unknown, copies = new Map<object, unknown>()): unknown {
  if (!isContainer(value)) return value;
  if (copies.has(value)) return copies.get(value);
  const copyOf = (member: unknown): unknown => withoutProxies(member, copies);
  const remember = <Copy>(copy: Copy): Copy => (copies.set(value, copy), copy);

  if (value instanceof Map) {
    const copy = remember(new Map());
    for (const [key, member] of value) copy.set(copyOf(key), copyOf(member));
    return copy;
  }
  if (value instanceof Set) {
    const copy = remember(new Set());
    for (const member of value) copy.add(copyOf(member));
    return copy;
  }
  if (!Array.isArray(value) && Object.prototype.toString.call(value) !== '[object Object]') return value;
  const copy = remember(Array.isArray(value) ? [] : {});
  for (const [key, member] of Object.entries(value)) {
    // Defined, not assigned: a key may be `__proto__`.
    Object.defineProperty(copy, key, { value: copyOf(member), enumerable: true, writable: true, configurable: true });
  }
  return copy;
}

/** Calls something that clones `value`. Browsers refuse a framework's reactive proxy, so it then gets a plain copy. */
export function cloneWith<Value, Result>(clone: (value: Value) => Result, value: Value): Result {
  try {
    return clone(value);
  } catch {
    return clone(withoutProxies(value) as Value);
  }
}

/** A value, and the buffers in it that a message should move instead of copying. */
export interface Parcel {
  value: unknown;
  transfer: Transferable[];
}

/** A copy that any message can carry. Throws, with the cause, if there is none. */
export function seal(parcel: Parcel): Parcel {
  checkDepth(parcel.value);
  return cloneWith((plain) => structuredClone(plain, { transfer: parcel.transfer }), parcel);
}

// Global, since a worker may hold two copies of this module: see `serveTools`.
const MARKS = Symbol.for('toolpool.transfers');
const marks = ((globalThis as { [MARKS]?: WeakMap<object, Transferable[]> })[MARKS] ??= new WeakMap());

/** Marks the buffers in a tool's value that should move to the page instead of being copied. */
export function transfer<Value>(value: Value, transfers: Transferable[]): Value {
  marks.set(value as object, transfers);
  return value;
}

/** Uses up the value's `transfer` mark, so that the same object can be sent again with other buffers. */
export function toParcel(value: unknown): Parcel {
  const transfers = marks.get(value as object) ?? [];
  marks.delete(value as object);
  return { value, transfer: transfers };
}
