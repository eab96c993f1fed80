import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Clock } from './clock.js';

const listeners = new Map();
const fire = (type) => listeners.get(type)?.({ type });

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  vi.stubGlobal('window', {
    addEventListener: (type, listener) => listeners.set(type, listener),
    removeEventListener: (type) => listeners.delete(type),
  });
});
afterEach(() => {
  listeners.clear();
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

test.each([
  ['pagehide', 'pageshow'],
  ['freeze', 'resume'],
])('the time from %s to %s does not count', (leave, comeBack) => {
  const ring = vi.fn();
  new Clock().after(100, ring);
  vi.advanceTimersByTime(60);
  fire(leave);
  vi.advanceTimersByTime(10_000);
  fire(comeBack);
  vi.advanceTimersByTime(39);
  expect(ring).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect([ring.mock.calls.length, listeners.size]).toEqual([1, 0]);
});

test('a clock whose last timer fires after pagehide runs again', () => {
  const clock = new Clock();
  clock.after(20, () => {})();
  fire('pagehide');
  vi.advanceTimersByTime(60);
  fire('pageshow');
  const ring = vi.fn();
  clock.after(20, ring);
  vi.advanceTimersByTime(20);
  expect(ring).toHaveBeenCalled();
});
