import { expect, test } from 'vitest';
import { openaiResponses } from '../../entries/openai.js';
import { codes, makePool } from '../../testing/pool.js';
import { workspaceTools } from './index.js';

function makeWorkspace(options, poolOptions) {
  const made = makePool(() => workspaceTools(options), poolOptions);
  const { pool } = made;
  const run = async (name, args) => (await pool.run([{ name, arguments: args }]))[0];
  const texts = async (paths) => {
    const files = Object.entries(await pool.call('workspace_read', { paths }));
    return Object.fromEntries(files.map(([path, bytes]) => [path, new TextDecoder().decode(bytes)]));
  };
  return { ...made, run, texts, sh: (...commands) => run('shell', { commands }) };
}

test('the three tools and the application share the files', async () => {
  const { pool, run, sh, texts } = makeWorkspace({ files: { 'seed.txt': 'é\n', 'old/x': '' } });
  await pool.call('workspace_write', { files: { 'in/blob.txt': new Blob(['blob\n']), old: null } });
  expect((await run('apply_patch', { type: 'create_file', path: 'a/b.txt', diff: '+b\n+' })).content).toBe(
    'Created a/b.txt',
  );
  expect((await sh('cat seed.txt in/blob.txt a/b.txt | tee all.txt; rm -r in')).content).toBe('é\nblob\nb\n');
  expect((await run('local_shell', { command: ['wc', '-l', '../all.txt'], working_directory: 'a' })).content).toMatch(
    /^3 /,
  );
  expect(await texts()).toEqual({ 'seed.txt': 'é\n', 'a/b.txt': 'b\n', 'all.txt': 'é\nblob\nb\n' });
  expect(await texts(['a', 'seed.txt'])).toEqual({ 'seed.txt': 'é\n', 'a/b.txt': 'b\n' });
  await expect(texts(['nothing'])).rejects.toThrow('nothing does not exist');
});

test('the application’s tools are hidden from the model', async () => {
  const { pool, run } = makeWorkspace();
  expect((await pool.tools()).map(({ name }) => name)).toEqual(['shell', 'local_shell', 'apply_patch']);
  expect((await run('workspace_write', { files: {} })).content).toMatch(
    /no tool named .* shell, local_shell, apply_patch\.$/,
  );
});

test('bytes, modes, links, empty folders and /tmp survive a lost worker, which the model need not hear of', async () => {
  const { pool, sh, workers, seen } = makeWorkspace({ files: { seed: 's' } });
  const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  await pool.call('workspace_write', { files: { bytes } });
  await sh('rm seed; cp bytes copy; mkdir empty; echo "echo ran" > run; chmod +x run; ln -s run link; echo t > /tmp/t');
  workers[0].crash();
  await seen({ type: 'worker_ended', worker: 1 });
  expect((await sh('./run; readlink link; cat /tmp/t; ls')).content).toBe(
    'ran\nrun\nt\nbytes\ncopy\nempty\nlink\nrun\n',
  );
  expect((await pool.call('workspace_read', { paths: ['copy'] })).copy).toEqual(bytes);
});

test('an emptied workspace is not seeded again', async () => {
  const { sh, texts } = makeWorkspace({ files: { seed: 's' } });
  await sh('rm -rf /workspace /tmp');
  expect(await texts()).toEqual({});
});

test('writes follow links, and keep a file’s mode', async () => {
  const { sh, run, texts } = makeWorkspace();
  await sh(
    'mkdir d; ln -s d l; echo "echo 1" > l/f; chmod +x d/f; ln -s d/f g; echo "echo 2" >> g; mkdir l/e; touch l/e/t',
  );
  await run('apply_patch', { type: 'update_file', path: 'g', diff: '-echo 1\n+echo 0' });
  expect((await sh('d/f')).content).toBe('0\n2\n');
  await sh('touch a b; cp a l/; mv b l/; rm l/e/t');
  expect(Object.keys(await texts(['d']))).toEqual(['d/f', 'd/a', 'd/b']);
});

test('timeout_ms ends an endless loop, keeps earlier commands and undoes the stopped one', async () => {
  const { pool, texts } = makeWorkspace({ files: { kept: 'old' } });
  const commands = ['echo first | tee first', 'echo half > kept; while true; do :; done', 'touch never'];
  const action = { commands, timeout_ms: 1_500, max_output_length: null };
  const reply = { output: [{ type: 'shell_call', call_id: 'c', action }] };
  const results = await pool.run(openaiResponses.calls(reply));
  expect(codes(results)).toEqual(['timeout']);
  expect(openaiResponses.messages(reply, results)[1].output).toMatchObject([
    { stdout: 'first\n', outcome: { type: 'exit', exit_code: 0 } },
    { outcome: { type: 'timeout' } },
    { outcome: { type: 'timeout' } },
  ]);
  expect(await texts()).toEqual({ kept: 'old', first: 'first\n' });
});

test('an output guardrail sees what a timed-out call printed', async () => {
  const guardrails = { output: [(_call, { content }) => (content.includes('1234') ? { reject: 'No' } : undefined)] };
  const { run } = makeWorkspace({}, { guardrails });
  const result = await run('shell', { commands: ['expr 1233 + 1', 'sleep 100'], timeout_ms: 1_000 });
  expect([result.status, JSON.stringify(result).includes('1234')]).toEqual(['rejected', false]);
});

test('max_output_length is shared, and leaves room for the error', async () => {
  const { run } = makeWorkspace({}, { maxOutputChars: 1_000 });
  const length = ({ data }) => data.output.reduce((sum, entry) => sum + entry.stdout.length + entry.stderr.length, 0);
  const result = await run('shell', {
    commands: ['seq 5000', 'seq 5000; echo bad >&2; exit 3'],
    max_output_length: 200,
  });
  expect(result.data.output[1]).toEqual({
    stdout: expect.stringMatching(/^1\n2\n[^]*characters cut[^]*5000\n$/),
    stderr: 'bad\n',
    outcome: { type: 'exit', exit_code: 3 },
  });
  expect(length(result)).toBeLessThanOrEqual(200);
  expect(length(await run('shell', { commands: ['seq 5000'], max_output_length: 1e6 }))).toBeLessThanOrEqual(1_000);
  expect(length(await run('shell', { commands: ['seq 5'], max_output_length: 0 }))).toBe(0);
});

test.each([
  ['if then', /syntax error[^]*exit code 2/],
  ['curl example.invalid', /command not found[^]*127/],
  ['gzip kept', /command not found/],
  ['python3 kept', /python3: command not found\n/],
  ['x=a; while :; do x=$x$x; done', /limit exceeded/],
  ['f() { f; }; f', /recursion depth/],
  ['awk "BEGIN { while (1) {} }"', /iteration/],
  ['echo x > ../escape', /\/escape is outside the workspace and was not kept[^]*exit code 1/],
  ['mkdir /etc; ln -s /etc /tmp/e; echo x > /tmp/e/f', /\/etc\/f is outside/],
  ['rm kept; touch {1..10001}', /changed no file.* limit/],
  ['rm -r /tmp kept; ln -s /workspace /tmp', /changed no file. \/tmp must be a folder/],
  ['exit 124', /^\[exit code 124]$/],
])('the model is told what went wrong with: %s', async (command, message) => {
  const { sh, texts } = makeWorkspace({ files: { kept: 'old' } });
  expect(await sh(command)).toMatchObject({ status: 'ok', content: expect.stringMatching(message) });
  expect(await texts()).toEqual({ kept: 'old' });
});

test('arguments as models send them', async () => {
  const { run } = makeWorkspace();
  const results = [
    await run('shell', { commands: 'echo hi' }),
    await run('shell', { command: 'echo hi', timeout_ms: 0 }),
    await run('shell', { commands: [null, 'cat <<E | tee /dev/null\nhi\nE'], timeout_ms: null }),
    await run('local_shell', { type: 'exec', command: ['bash', '-lc', 'echo $A'], env: { A: 'hi' }, user: null }),
  ];
  expect(results.map(({ content }) => content)).toEqual(Array(4).fill('hi\n'));
  expect((await run('local_shell', { command: ['echo', "$(ls); 'a' *"] })).content).toBe("$(ls); 'a' *\n");
  expect((await run('local_shell', { command: ['ls'], working_directory: '/bin' })).content).toMatch(/outside/);
  expect(codes([await run('shell', {}), await run('apply_patch', { path: 'a' })])).toEqual(
    Array(2).fill('invalid_arguments'),
  );
});

const envelope = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');

test('a whole patch text adds, updates, moves and deletes', async () => {
  const { run, texts } = makeWorkspace({ files: { a: 'one\n', b: '' } });
  const lines = [
    '*** Add File: c',
    '+c',
    '*** Update File: a',
    '*** Move to: d/a',
    '@@',
    '-one',
    '+two',
    '*** Delete File: b',
  ];
  expect((await run('apply_patch', { input: envelope(...lines) })).status).toBe('ok');
  await run('apply_patch', { type: 'update_file', path: 'c', diff: envelope('*** Update File: c', '-c', '+C') });
  await run('apply_patch', { type: 'update_file', path: 'c', diff: '@@\n C\n+D\n*** End Patch\n' });
  expect(await texts()).toEqual({ c: 'C\nD\n', 'd/a': 'two\n' });
});

test.each([
  [{ type: 'update_file', path: 'a', diff: '@@\n-one\n+1\n@@\n-six' }, /a: These lines are not after line 1/],
  [
    { input: envelope('*** Delete File: a', '*** Add File: n', '+n', '*** Update File: z', '-z') },
    /z: It does not exist/,
  ],
  [{ input: '*** Begin Patch\n*** Add File: n\n+cut of' }, /no "\*\*\* End Patch"/],
  [{ type: 'update_file', path: 'a', diff: envelope('*** Delete File: d/f') }, /headers do not match/],
  [{ type: 'create_file', path: 'a', diff: '+x' }, /already exists/],
  [{ type: 'create_file', path: 'a/b', diff: '+x' }, /not a folder/],
  [{ type: 'delete_file', path: 'd' }, /is a folder/],
  [{ type: 'update_file', path: 'a', move_to: 'd/f' }, /d\/f already exists/],
  [{ type: 'update_file', path: 'binary', diff: '+x' }, /not UTF-8/],
  [{ type: 'update_file', path: 'a', move_to: '../a' }, /outside the workspace/],
  ...['../x', '/etc/passwd', '/workspace2/x', 'd/../../x', 'out/x'].map((path) => [
    { type: 'create_file', path, diff: '+x' },
    /outside the workspace/,
  ]),
])('a patch that cannot apply changes nothing: %j', async (args, message) => {
  const { run, sh, texts } = makeWorkspace({ files: { a: 'one\ntwo\n', 'd/f': 'f', binary: new Uint8Array([255]) } });
  await sh('ln -s /tmp out');
  const before = await texts();
  expect(await run('apply_patch', args)).toMatchObject({ status: 'error', content: expect.stringMatching(message) });
  expect(await texts()).toEqual(before);
});

test('a write from the application is whole or not at all', async () => {
  const { pool, texts } = makeWorkspace();
  const write = (bad) => pool.call('workspace_write', { files: { good: 'x', ...bad } });
  await expect(write({ '../bad': 'x' })).rejects.toThrow('outside the workspace');
  await expect(write({ bad: 7 })).rejects.toThrow('Expected bad to be text');
  await expect(write({ bad: new Uint8Array(65 * 2 ** 20) })).rejects.toThrow('64 MiB');
  expect(await texts()).toEqual({});
});
