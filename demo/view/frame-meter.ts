import { pool } from '../pool.js';
import { byId, duration } from './dom.js';

const BELOW = 3_000_000;
const WINDOW_MS = 500;

let longestFrame = 0;

export function startFrameMeter(): void {
  let last = performance.now();
  let windowStart = last;
  let frames = 0;
  requestAnimationFrame(function frame() {
    const now = performance.now();
    longestFrame = Math.max(longestFrame, now - last);
    last = now;
    frames++;
    // Moved from here, since a CSS animation would go on while the main thread is blocked.
    if (!matchMedia('(prefers-reduced-motion)').matches) byId('dial').style.rotate = `${(now / 4) % 360}deg`;
    if (now - windowStart >= WINDOW_MS) {
      byId('fps').textContent = String(Math.round((frames * 1_000) / (now - windowStart)));
      [windowStart, frames] = [now, 0];
    }
    requestAnimationFrame(frame);
  });
}

const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);

/** Runs the heavy tool where the switch says, and reports the longest that the page went without a frame. */
export async function runHeavyTool(signal: AbortSignal): Promise<void> {
  const onPage = byId<HTMLInputElement>('on-page').checked;
  const report = byId(onPage ? 'page-report' : 'worker-report');
  report.textContent = 'Running…';
  await nextFrame();
  await nextFrame();
  longestFrame = 0;
  const start = performance.now();
  try {
    const count = await pool.call(onPage ? 'count_primes_on_page' : 'count_primes', { below: BELOW }, { signal });
    const took = performance.now() - start;
    await nextFrame();
    report.textContent = `${count.toLocaleString('en')} primes in ${duration(took)}. Longest frame: ${duration(longestFrame)}.`;
  } catch (error) {
    report.textContent = signal.aborted ? 'Stopped.' : String(error);
  }
}
