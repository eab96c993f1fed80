// Plays the built demo in a frame, for browsers that Playwright does not drive.

/** By scenario, how its calls end, and whether it drew a chart. */
export const PLAYED = {
  'Parallel calls': 'ok ok ok ok ok ok chart',
  'Runaway query and regex': 'timeout timeout ok',
  'Endless Python': 'ok timeout ok',
  'Code that calls tools': 'ok chart',
  'Stop in mid-batch': 'ok cancelled cancelled',
  'One failure cancels the rest': 'cancelled cancelled error',
  Approval: 'ok ok',
  Guardrails: 'rejected rejected ok',
  'Missing and repeated ids': 'ok ok ok ok',
};

export async function playAll() {
  const frame = Object.assign(document.createElement('iframe'), { src: '/demo/', width: 1_200, height: 800 });
  await new Promise((resolve) => (document.body.appendChild(frame).onload = resolve));
  const page = frame.contentDocument;
  const log = page.querySelector('#log');

  const played = {};
  for (const scenario of page.querySelectorAll('#scenarios button')) {
    const before = new Set(log.querySelectorAll('.chip, .chart'));
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        log.querySelector('.approval .primary')?.click();
        if (log.ariaBusy === 'false') resolve(observer.disconnect());
      });
      observer.observe(log, { childList: true, subtree: true, attributeFilter: ['aria-busy'] });
      scenario.click();
    });
    const shown = [...log.querySelectorAll('.chip, .chart')].filter((item) => !before.has(item));
    played[scenario.textContent] = shown.map((item) => item.dataset.status ?? 'chart').join(' ');
  }
  return played;
}
