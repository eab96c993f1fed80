const PEERS = {
  toolpool: 'toolpool',
  comlink: 'Comlink',
  workerpool: 'workerpool',
  threads: 'threads.js',
  main: 'Main thread',
};
const ARGUMENTS = {
  text: 'As JSON text',
  deep: 'The same, 199 levels deep',
  object: 'As an object',
  guarded: 'As JSON text, with an input guardrail',
};

const RECOVERIES = {
  standby: 'With `standby`',
  later: 'Without, once the lane has had time',
  atOnce: 'Without, at once',
};
const MOVES = {
  output: 'Back in `output({ files })`',
  blobIn: 'Into the workspace, as a `Blob`',
  bytesIn: 'Into the workspace, as bytes',
  movedIn: 'The same, with `transfer`',
  bytesOut: 'Out of the workspace',
};

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en', { maximumSignificantDigits: 3 });
const time = (ms) => (ms === undefined ? '' : ms < 1 ? `${figure(ms * 1_000)} µs` : `${figure(ms)} ms`);
const ratio = (value) => `${value < 0.1 ? value.toPrecision(2) : value.toFixed(2)}×`;
const growth = (perCall) => Math.max(perCall[1_000], perCall[10_000]) / perCall[100];

function table(head, rows) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

/** The medians as Markdown: each contender's times, the ratios between them, the stalls, and what lanes cost. */
export function report({
  firstResult,
  oneCall,
  burst,
  afterTimeout,
  cpuBound,
  waiting,
  hugeOutput,
  bigArguments,
  checkpoint,
  scaling,
  sharedScaling,
  afterKill,
  pageFiles,
  databaseFiles,
  bigFile,
  code,
  python,
}) {
  const times = [
    ['From a new pool to its first result', firstResult],
    ['One trivial call', oneCall],
    ['A burst of 2,000 calls', burst],
    ['The next call after a timeout', afterTimeout],
    ['16 CPU-bound calls', cpuBound],
    ['Ten calls that wait 200 ms', waiting],
    ['Longest page stall for a 50 MB result', hugeOutput],
  ].map(([name, medians]) => [name, ...Object.keys(PEERS).map((peer) => time(medians[peer]))]);

  const figures = [
    ['The first result, to workerpool', ratio(firstResult.toolpool / firstResult.workerpool)],
    ['The same without zod', ratio(firstResult.schemaless / firstResult.workerpool)],
    ['One trivial call, to Comlink', ratio(oneCall.toolpool / oneCall.comlink)],
    ['A burst, to workerpool', ratio(burst.toolpool / burst.workerpool)],
    ['After a timeout, to starting a Comlink worker', ratio(afterTimeout.toolpool / afterTimeout.comlink)],
    ['After a timeout, to workerpool', ratio(afterTimeout.toolpool / afterTimeout.workerpool)],
    ['CPU-bound calls, to two Comlink workers', ratio(cpuBound.toolpool / cpuBound.comlink)],
    ['Waiting calls, to the main thread', ratio(waiting.toolpool / waiting.main)],
    ['Slowest stop of a `checkpoint` loop', time(checkpoint.slowestStop)],
    [`\`checkpoint\` every ${time(checkpoint.step)}, to none`, ratio(checkpoint.checking / checkpoint.plain)],
    [
      `\`checkpoint\` every ${time(checkpoint.tightStep)}, to none`,
      ratio(checkpoint.tightChecking / checkpoint.tightPlain),
    ],
    ['Time per call in larger batches, to 100', ratio(growth(scaling))],
    ['The same with `concurrency`', ratio(growth(sharedScaling))],
  ];

  const stalls = Object.entries(bigArguments).map(([kind, { toolpool, parse }]) => [
    ARGUMENTS[kind],
    time(toolpool),
    time(parse),
    ratio(toolpool / parse),
  ]);

  const recoveries = Object.entries(RECOVERIES).map(([kind, name]) => [
    name,
    time(afterKill[kind]),
    ratio(afterKill[kind] / afterKill.setup),
  ]);
  const stores = Object.entries({ 'The page': pageFiles, IndexedDB: databaseFiles }).map(([name, files]) => [
    name,
    time(files[900]),
    time(files[9_000]),
    ratio(files[9_000] / files[900]),
    time(files.command),
  ]);
  const moves = Object.entries(MOVES).map(([kind, name]) => [name, time(bigFile[kind])]);
  const sandbox = [
    ['1,000 calls in turn', '`pool.call`', code.calls],
    ['Grouping and sorting 200,000 rows', 'QuickJS', code.rows],
    ['`return 1`', 'QuickJS', code.trivial],
  ].map(([name, peer, { ours, theirs }]) => [name, time(ours), peer, time(theirs), ratio(ours / theirs)]);
  const pythons = [
    ['From a stop to the next result', python.stop, 'Starting plain Pyodide again', python.cold.plain],
    ['A pure Python loop', python.loop.ours, 'Plain Pyodide', python.loop.plain],
    ['A cold start', python.cold.ours, 'Plain Pyodide', python.cold.plain],
    ['The first call after a kill', python.afterKill, 'A cold start of plain Pyodide', python.cold.plain],
    ['A trivial call beside a 30 MB file', python.withFile, 'Without the file', python.without],
  ].map(([name, ours, peer, theirs]) => [name, time(ours), peer, time(theirs), ratio(ours / theirs)]);

  return [
    table(['Median', ...Object.values(PEERS)], times),
    table(['Measure', 'toolpool'], figures),
    table(['Longest page stall for 5 MB of arguments', 'toolpool', '`JSON.parse`', 'Ratio'], stalls),
    table(
      [`The next call after a kill, with a \`setup\` of ${time(afterKill.setup)}`, 'Median', 'To the `setup`'],
      recoveries,
    ),
    table(['Workspace in', 'Writing 900 files', 'Writing 9,000', 'Ratio', '`echo` among 9,000'], stores),
    table(['Longest page stall for a 30 MB file', 'Median'], moves),
    table(['Sandboxed code, its start included', 'toolpool', 'Beside', 'Its time', 'Ratio'], sandbox),
    table(['Python', 'toolpool', 'Beside', 'Its time', 'Ratio'], pythons),
  ].join('\n\n');
}
