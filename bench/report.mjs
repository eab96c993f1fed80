const PEERS = {
  toolpool: 'toolpool',
  comlink: 'Comlink',
  workerpool: 'workerpool',
  threads: 'threads.js',
  main: 'Main thread',
};
const LONG_TASK_MS = 50;

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en', { maximumSignificantDigits: 3 });
const time = (ms) => (ms === undefined ? '' : ms < 1 ? `${figure(ms * 1_000)} µs` : `${figure(ms)} ms`);
const ratio = (value) => `${value < 0.1 ? value.toPrecision(2) : value.toFixed(2)}×`;
const growth = (perCall) => Math.max(perCall[1_000], perCall[10_000]) / perCall[100];

function table(head, rows) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

/** The medians as Markdown: each contender's times, then each target. */
export function report({
  oneCall,
  burst,
  afterTimeout,
  cpuBound,
  waiting,
  hugeOutput,
  checkpoint,
  scaling,
  sharedScaling,
}) {
  const times = [
    ['One trivial call', oneCall],
    ['A burst of 2,000 calls', burst],
    ['The next call after a timeout', afterTimeout],
    ['16 CPU-bound calls', cpuBound],
    ['Ten calls that wait 200 ms', waiting],
    ['Longest page stall for a 50 MB result', hugeOutput],
  ].map(([name, medians]) => [name, ...Object.keys(PEERS).map((peer) => time(medians[peer]))]);

  const targets = [
    ['One trivial call, to Comlink', oneCall.toolpool / oneCall.comlink, 1.5],
    ['A burst, to workerpool', burst.toolpool / burst.workerpool, 0.5],
    ['After a timeout, to starting a Comlink worker', afterTimeout.toolpool / afterTimeout.comlink, 0.5],
    ['After a timeout, to workerpool', afterTimeout.toolpool / afterTimeout.workerpool, 0.02],
    ['CPU-bound calls, to two Comlink workers', cpuBound.toolpool / cpuBound.comlink, 1.1],
    ['Waiting calls, to the main thread', waiting.toolpool / waiting.main, 1.1],
    ['Longest page stall for a 50 MB result', hugeOutput.toolpool, LONG_TASK_MS, time],
    ['Slowest stop of a `checkpoint` loop', checkpoint.slowestStop, 100, time],
    [`\`checkpoint\` every ${time(checkpoint.step)}, to none`, checkpoint.checking / checkpoint.plain, 1.1],
    [
      `\`checkpoint\` every ${time(checkpoint.tightStep)}, to none`,
      checkpoint.tightChecking / checkpoint.tightPlain,
      1.1,
    ],
    ['Time per call in larger batches, to 100', growth(scaling), 1.5],
    ['The same with `concurrency`', growth(sharedScaling), 1.5],
  ].map(([name, value, limit, show = ratio]) => [name, show(value), show(limit), value <= limit ? 'Yes' : '**No**']);

  return `${table(['Median', ...Object.values(PEERS)], times)}\n\n${table(['Measure', 'toolpool', 'At most', 'Met'], targets)}`;
}
