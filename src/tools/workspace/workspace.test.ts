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
  await expect(texts('seed.txt')).rejects.toThrow('Expected paths to be a list of paths');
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

test('timeout_ms ends an endless loop, undoes the whole call and says so', async () => {
  const { pool, texts } = makeWorkspace({ files: { kept: 'old' } });
  const commands = ['echo first | tee first', 'echo half > kept; while true; do :; done', 'touch never'];
  const action = { commands, timeout_ms: 1_500, max_output_length: null };
  const reply = { output: [{ type: 'shell_call', call_id: 'c', action }] };
  const results = await pool.run(openaiResponses.calls(reply));
  expect(codes(results)).toEqual(['timeout']);
  expect(openaiResponses.messages(reply, results)[1].output).toMatchObject([
    { stdout: 'first\n', outcome: { type: 'exit', exit_code: 0 } },
    { stderr: expect.stringContaining("None of this call's commands changed a file"), outcome: { type: 'timeout' } },
    { stderr: 'The command did not run.\n', outcome: { type: 'timeout' } },
  ]);
  expect(results[0].content).toMatch(/\nThe call timed out after 1500 ms, so it changed no file\.$/);
  expect(await texts()).toEqual({ kept: 'old' });
});

test('a command that exits with an error keeps its changes, and those of the others', async () => {
  const { sh, texts } = makeWorkspace();
  expect((await sh('echo 1 > a', 'echo 2 > b; exit 3', 'echo 3 > c')).status).toBe('ok');
  expect(await texts()).toEqual({ a: '1\n', b: '2\n', c: '3\n' });
});

test('an output guardrail that rejects a call does not undo it', async () => {
  const { sh, texts } = makeWorkspace({}, { guardrails: { output: [() => ({ reject: '' })] } });
  expect(await sh('echo 1 > a')).toMatchObject({
    status: 'rejected',
    content: expect.stringMatching(/^The call ran, but/),
  });
  expect(await texts()).toEqual({ a: '1\n' });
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

test('a shell call runs in the folder and with the variables that it names', async () => {
  const { run, texts } = makeWorkspace({ files: { x: 'root', 'sub/x': 'sub' } });
  const commands = ['rm x', 'pwd; echo $PWD $A; sh -c "echo \\$A"'];
  const { data } = await run('shell', { commands, cwd: 'sub', env: { A: "it's" } });
  expect(data.output[1].stdout).toBe("/workspace/sub\n/workspace/sub it's\nit's\n");
  expect((await run('shell', { command: 'rm x', cwd: 'gone' })).content).toContain('gone does not exist');
  expect((await run('shell', { command: 'rm x', cwd: 'x' })).content).toContain('x is not a folder');
  expect(codes([await run('shell', { command: 'rm x', folder: 'sub' })])).toEqual(['invalid_arguments']);
  expect(await texts()).toEqual({ x: 'root' });
});

test.each([
  ...[
    'bash -lc',
    'bash -l -c',
    'bash --login -c',
    '/bin/bash -cl',
    '/usr/bin/env bash -ic',
    'sh -lc',
    '/bin/zsh -lc',
  ].map((shell) => [`cd sub; export A=é; ${shell} 'echo $A $0 $1; ls' zero one`, 'é zero one\nx\n']),
  ["echo é | bash --noprofile --norc -lc 'cat'", 'é\n'],
  ["echo é | zsh -c 'cat'", 'é\n'],
  [`A=1 bash -lc "zsh -c 'printenv A'"`, '1\n'],
  ["bash -lc 'if then'", expect.stringMatching(/syntax error[^]*exit code 2/)],
  ["bash -lc 'echo $HOME; cd; pwd'", '/workspace\n/workspace\n'],
  ["bash -lc 'cd sub; exit 3'; echo $? $PWD", '3 /workspace\n'],
  ["bash -ec 'echo a; false; echo b'", 'a\n[exit code 1]'],
  ["bash -euo pipefail -c 'false | true; echo b'", '[exit code 1]'],
  ["bash -o nonsense -c 'echo ran'", expect.stringMatching(/^[^\n]*nonsense[^]*exit code/)],
  ["bash -s one <<'E'\necho é $1\nE", 'é one\n'],
  ["printf '#!/bin/sh\\necho $1; false; echo b' > s; bash -l s a; bash -e s c", 'a\nb\nc\n[exit code 1]'],
  ["bash -nc 'echo ran'; echo $?", '0\n'],
  ['bash -e gone', expect.stringMatching(/gone: No such file[^]*127/)],
  ['bash -lc', expect.stringContaining('requires an argument')],
])('a shell within the shell: %s', async (command, content) => {
  expect((await makeWorkspace({ files: { 'sub/x': '' } }).sh(command)).content).toEqual(content);
});

const heredoc = (...lines) => `apply_patch <<'EOF'\n${envelope(...lines)}EOF\n`;

test('apply_patch in the shell works from the current folder', async () => {
  const { run, sh, texts } = makeWorkspace({ files: { a: 'é\n', 'sub/a': 'é\n' } });
  const patch = heredoc('*** Update File: a', '*** Move to: b', '-é', '+$ü');
  expect((await sh(`cd sub && ${patch}cat b`)).content).toBe('Updated a and moved it to b\n$ü\n');
  await run('local_shell', { command: ['bash', '-lc', heredoc('*** Add File: c', '+ç')], workdir: 'sub' });
  await run('shell', { command: ['apply_patch', envelope('*** Add File: ../d', "+'ð'")], cwd: 'sub' });
  await run('apply_patch', { input: heredoc('*** Add File: e', '+e') });
  expect(await texts()).toEqual({ a: 'é\n', 'sub/b': '$ü\n', 'sub/c': 'ç\n', d: "'ð'\n", e: 'e\n' });
});

test('a patch that fails in the shell changes nothing, and the script goes on', async () => {
  const { sh, texts } = makeWorkspace({ files: { a: 'one\n' } });
  const patch = heredoc('*** Delete File: a', '*** Add File: d/n', '+n', '*** Update File: z', '-z');
  expect((await sh(`echo 1 > before; ${patch}echo $? > after; ls`)).content).toBe(
    'a\nafter\nbefore\napply_patch: No file was changed. z: It does not exist.\n',
  );
  expect((await sh(heredoc('*** Add File: ../n', '+n'))).content).toMatch(/outside the workspace[^]*exit code 1/);
  expect((await sh('apply_patch')).content).toContain('Give one patch');
  expect(await texts()).toEqual({ a: 'one\n', before: '1\n', after: '1\n' });
});

test('a timeout in a nested shell undoes its patch', async () => {
  const { run, texts } = makeWorkspace();
  const command = ['bash', '-lc', `${heredoc('*** Add File: n', '+n')}while true; do :; done`];
  expect(codes([await run('local_shell', { command, timeout_ms: 500 })])).toEqual(['timeout']);
  expect(await texts()).toEqual({});
});

const UPDATE_A = '*** Update File: a';
const indent = (text) => text.replace(/^(?=.)/gm, '    ');

test.each([
  ['only adds', envelope(UPDATE_A, '@@', '+end', ''), { a: 'one\ntwo\nend\n' }],
  ['only adds, then edits', envelope(UPDATE_A, '+y', '@@', '-one', '@@', '+z'), { a: 'two\ny\nz\n' }],
  ['only adds, below an anchor', envelope(UPDATE_A, '@@ one', '+mid'), { a: 'one\nmid\ntwo\n' }],
  [
    'is indented',
    indent(envelope(UPDATE_A, '@@', ' one', '-two', '*** Add File: n', '+ n')),
    { a: 'one\n', n: ' n\n' },
  ],
  [
    'has indented markers',
    envelope(` ${UPDATE_A}`, '  *** Move to: b', ' @@', '-two', ' *** Add File: n', '+n').replace(
      /\*\*\* (B|E)/g,
      ' $&',
    ),
    { b: 'one\n', n: 'n\n' },
  ],
  ['has empty diffs', envelope(UPDATE_A, '*** Add File: n', ''), { a: 'one\ntwo\n', n: '' }],
  [
    'is CRLF',
    envelope(UPDATE_A, '-one', '+1', '*** Add File: n', '+x', '+y', '').replaceAll('\n', '\r\n'),
    { a: '1\ntwo\n', n: 'x\r\ny\r\n' },
  ],
])('a whole patch text that %s', async (_name, input, files) => {
  const { run, texts } = makeWorkspace({ files: { a: 'one\ntwo\n' } });
  expect(await run('apply_patch', { input })).toMatchObject({ status: 'ok' });
  expect(await texts()).toEqual(files);
});

test('a line of context that reads like a header is context', async () => {
  const { run, texts } = makeWorkspace({ files: { a: 'one\n*** Delete File: b\n', b: '' } });
  await run('apply_patch', { input: envelope(UPDATE_A, '-one', ' *** Delete File: b') });
  expect(await texts()).toEqual({ a: '*** Delete File: b\n', b: '' });
});

test.each([
  [{ type: 'update_file', diff: '' }, /Left a as it was/, { a: 'one\ntwo\n' }],
  [{ type: 'update_file' }, /needs a diff/, { a: 'one\ntwo\n' }],
  [{ type: 'delete_file', move_to: 'b' }, /Only update_file takes move_to/, { a: 'one\ntwo\n' }],
  [{ type: 'delete_file', diff: '-one' }, /leaves lines in the file/, { a: 'one\ntwo\n' }],
  [{ type: 'delete_file', diff: '-one\n-two' }, /Deleted a/, {}],
])('no field of a patch is ignored: %j', async (args, message, files) => {
  const { run, texts } = makeWorkspace({ files: { a: 'one\ntwo\n' } });
  expect((await run('apply_patch', { path: 'a', ...args })).content).toMatch(message);
  expect(await texts()).toEqual(files);
});
