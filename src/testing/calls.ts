// Shared by the Vitest tests and the Playwright fixture page.

/** Records a pool's events. `seen` gives the first event, past or future, that has the given fields. */
export function recorded(pool) {
  const events = [];
  pool.subscribe((event) => events.push(event));
  const seen = (fields) => {
    const matches = (event) => Object.entries(fields).every(([name, value]) => event[name] === value);
    return new Promise((resolve) => {
      if (events.some(matches)) resolve(events.find(matches));
      else pool.subscribe((event) => matches(event) && resolve(event));
    });
  };
  return { pool, events, seen };
}

/** Gives the first snapshot, present or future, that passes `test`. */
export function until(pool, test) {
  return new Promise((resolve) => {
    const look = () => test(pool.snapshot()) && (unwatch(), resolve(pool.snapshot()));
    const unwatch = pool.watch(look);
    look();
  });
}

export const tool = (run, fields = {}) => ({ description: 'A tool.', run, ...fields });
export const never = () => new Promise(() => {});
export const aborted = (signal) => new Promise((resolve) => signal.addEventListener('abort', resolve));
export const codes = (results) => results.map((result) => result.error?.code ?? result.status);
export const named = (...names) => names.map((name, index) => ({ id: `id${index}`, name }));
export const rejection = (promise) =>
  promise.then(
    () => Promise.reject(new Error('Expected a rejection')),
    (error) => error,
  );

export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** Takes a Web Lock, and gives the function that releases it. */
export const hold = (lock) => new Promise((held) => navigator.locks.request(lock, () => new Promise(held)));

export async function drain(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}
