// Values that are hard to send, for the page and for `values.worker.ts`.

/** Objects within objects, `levels` of them in all. */
export function nested(levels) {
  let value = {};
  for (let level = 1; level < levels; level++) value = { inner: value };
  return value;
}

export function levelsOf(value) {
  let levels = 0;
  for (; value; value = value.inner) levels++;
  return levels;
}

const proxies = new WeakMap();

/** Wraps as Vue's `reactive` does: each object gets one proxy, made when it is first read. */
export function reactive(target) {
  if (typeof target !== 'object' || target === null) return target;
  const get = (...access) => reactive(Reflect.get(...access));
  if (!proxies.has(target)) proxies.set(target, new Proxy(target, { get }));
  return proxies.get(target);
}

export const order = () => ({ id: 7, note: null, customer: { name: 'A' }, lines: [{ count: 2, tags: ['x'] }] });
