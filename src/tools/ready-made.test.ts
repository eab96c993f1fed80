import { expect, test } from 'vitest';
import { javascriptTool } from './sandbox/index.js';
import { workspaceTools } from './workspace/index.js';

const tools = { ...workspaceTools(), js: javascriptTool() };
const validate = (name, args) => tools[name].input['~standard'].validate(args);
const LS = { commands: ['ls'] };
const UPDATE = { type: 'update_file', path: 'a', diff: '-a' };

test.each([
  ...['cwd', 'workdir', 'working_directory', 'workingDirectory'].map((key) => [
    'shell',
    { cmd: 'ls', [key]: 'sub' },
    { ...LS, working_directory: 'sub' },
  ]),
  ...[{ timeout: 30 }, { timeout: 30_000 }, { timeoutMs: 30_000 }, { timeout_seconds: 30 }].map((limit) => [
    'shell',
    { ...LS, ...limit },
    { ...LS, timeout_ms: 30_000 },
  ]),
  ['shell', { ...LS, command: 'ls', cwd: null, user: null }, LS],
  ['shell', { input: 'ls', description: 'Look' }, { ...LS, description: 'Look' }],
  ['shell', { command: ['bash', '-lc', 'ls'] }, { commands: ["'bash' '-lc' 'ls'"] }],
  ['shell', { commands: '["a" = b ] || ls' }, { commands: ['["a" = b ] || ls'] }],
  ['local_shell', { cmd: 'ls | wc', cwd: 'a' }, { command: ['bash', '-c', 'ls | wc'], working_directory: 'a' }],
  [
    'local_shell',
    { type: 'exec', command: ['ls'], env: {}, timeout_ms: null, user: null, working_directory: null },
    { type: 'exec', command: ['ls'], env: {} },
  ],
  ['apply_patch', { operation: 'update_file', file_path: 'a', patch: '-a' }, UPDATE],
  ['apply_patch', { operation: UPDATE }, UPDATE],
  ['apply_patch', { type: 'update_file', path: 'a', input: '-a' }, UPDATE],
  ['apply_patch', { patch: '*** Begin Patch' }, { input: '*** Begin Patch' }],
  ['js', { input: '1' }, { code: '1' }],
  ['js', { script: '1', language: 'js' }, { code: '1', language: 'js' }],
])('%s reads %j, and reads its own reading the same', (name, args, value) => {
  expect([validate(name, args), validate(name, value)]).toEqual([{ value }, { value }]);
});

test.each([
  ['shell', { ...LS, stdin: 'x' }, /does not take "stdin"\. It takes: commands, working_directory/],
  ['shell', JSON.parse('{"commands": ["ls"], "__proto__": {}}'), /does not take "__proto__"/],
  ['shell', { ...LS, cwd: 'a', workdir: 'b' }, /"cwd" and "workdir" disagree/],
  ['shell', { ...LS, command: 'pwd' }, /"commands" and "command" disagree/],
  ['shell', { ...LS, timeout: 500 }, /seconds or milliseconds/],
  ['shell', { command: ['ls', 'pwd'] }, /one command's words or several commands/],
  ['shell', { commands: '["ls", "pwd"]' }, /Expected "array"/],
  ['shell', { ...LS, env: 'A=1' }, /Expected "object"/],
  ['local_shell', { command: ['ls'], user: 'root' }, /does not take "user"/],
  ['local_shell', { command: ['ls'], type: 'spawn' }, /exec/],
  ['apply_patch', { type: 'create_file', path: 'a', content: 'x' }, /does not take "content"/],
  ['apply_patch', { ...UPDATE, cwd: 'sub' }, /does not take "cwd"/],
  ['apply_patch', { ...UPDATE, input: '*** Begin Patch' }, /"diff" and "input" disagree/],
  ['js', { code: '1', language: 'python' }, /javascript/],
  ['js', { code: '1', timeout: 5 }, /does not take "timeout"/],
  ['js', { code: '1', input: '2' }, /"code" and "input" disagree/],
])('%s refuses %j', (name, args, message) => expect(validate(name, args).issues[0].message).toMatch(message));

test('an object that is reached by many paths is read once', () => {
  let reads = 0;
  let shared = {
    get leaf() {
      return ++reads;
    },
  };
  for (let depth = 0; depth < 16; depth++) shared = { left: shared, right: [shared, null] };
  const cycle = { shared };
  cycle.self = cycle;
  expect(validate('shell', { ...LS, env: cycle }).issues[0].message).toContain('Expected "string"');
  expect(reads).toBe(1);
});
