import { readFileSync } from 'node:fs';
import { expect, test } from './fixtures.js';

for (const persist of ['', 'notes']) {
  test(`files survive a timeout and a kill, and a reload ${persist ? 'when asked' : 'only when asked'}`, async ({
    inPage,
    open,
  }) => {
    const observed = await inPage(async (name) => {
      const { pool, sh, seen } = (await load('ready-made')).makeWorkspace(name, { cancelGraceMs: 0 });
      await pool.call('workspace_write', { files: { given: new File(['given\n'], 'f') } });
      await sh('echo whole > made');
      const timedOut = await sh('echo half > made; rm given; while true; do :; done', { timeoutMs: 300 });
      const looping = sh('echo half > made; while true; do :; done');
      pool.cancel((await seen({ type: 'started', batch: 4 })).key);
      await seen({ type: 'worker_ended', reason: 'killed' });
      return [codes([timedOut, await looping]), (await sh('cat given made')).content];
    }, persist);
    expect(observed).toEqual([['timeout', 'cancelled'], 'given\nwhole\n']);

    await open();
    const reloaded = await inPage(async (name) => {
      const { sh } = (await load('ready-made')).makeWorkspace(name);
      return [(await sh('ls')).content, (await indexedDB.databases()).map((database) => database.name)];
    }, persist);
    expect(reloaded).toEqual(persist ? ['given\nmade\n', ['toolpool-workspace:notes']] : ['(no output)', []]);
  });
}

test('two pools share a persisted workspace and lose no write', async ({ inPage }) => {
  const [results, lines] = await inPage(async () => {
    const { makeWorkspace } = await load('ready-made');
    const [one, two] = [makeWorkspace('shared'), makeWorkspace('shared')];
    await one.sh('echo first > log');
    await two.sh('echo second >> log');
    const racing = await Promise.all(Array.from({ length: 20 }, (_, n) => (n % 2 ? one : two).sh(`echo ${n} >> log`)));
    return [racing.map(({ content }) => content), (await one.sh('cat log')).content.trim().split('\n')];
  });
  const written = results.flatMap((content, n) => (content === '(no output)' ? String(n) : []));
  expect(lines.toSorted()).toEqual([...written, 'first', 'second'].toSorted());
  for (const content of results) expect(content).toMatch(/^\(no output\)$|changed no file\. Another tab/);
});

test('a workspace stored in format 1 opens whole', async ({ inPage }) => {
  const sample = JSON.parse(readFileSync('e2e/workspace-v1.json', 'utf8'));
  const content = await inPage(async ({ version, ...stores }) => {
    const opening = indexedDB.open('toolpool-workspace:old', version);
    opening.onupgradeneeded = () => {
      for (const [name, records] of Object.entries(stores)) {
        const store = opening.result.createObjectStore(name);
        for (const [key, value] of Object.entries(records)) {
          store.put(value.content ? { ...value, content: new Uint8Array(value.content) } : value, key);
        }
      }
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
    const { sh } = (await load('ready-made')).makeWorkspace('old');
    return (await sh('./run; cat link; stat -c "%a %n" empty run; find . -type f -newer /tmp')).content;
  }, sample);
  expect(content).toBe('é\necho é\n700 empty\n755 run\n');
});

test('one Responses conversation patches a file, reads it by shell and clicks a button', async ({
  inPage,
  page,
  server,
}) => {
  const answers = await inPage(async () => {
    const { makeScreen, makeWorkspace } = await load('ready-made');
    const pageTools = makeScreen(
      `<button style="width: 100px; height: 50px" onclick="this.style.background = 'lime'; this.textContent = 'Paid'">Pay</button>`,
    );
    const { pool } = makeWorkspace('', { pageTools, approve: () => ({ decision: 'approve' }) });
    const say = (await load('clients')).conversation('openaiResponses', pool, { builtIn: true });
    const turn = (item) => say({ calls: [{ item }] });
    const click = { type: 'click', button: 'left', x: 20, y: 20, keys: null };
    return [
      await turn({ type: 'apply_patch_call', operation: { type: 'create_file', path: 'bill.txt', diff: '+42\n+' } }),
      await turn({
        type: 'shell_call',
        action: { commands: ['cat bill.txt'], timeout_ms: null, max_output_length: 99 },
      }),
      await turn({ type: 'computer_call', actions: [click], pending_safety_checks: [{ id: 'check' }] }),
    ];
  });
  expect(answers.slice(0, 2)).toEqual([
    'Saw: Created bill.txt',
    'Saw: [{"stdout":"42\\n","stderr":"","outcome":{"type":"exit","exit_code":0}}]',
  ]);
  await expect(page.getByRole('button')).toHaveText('Paid');
  const { input, tools } = server.modelRequests.at(-1).body;
  expect(tools.map(({ type }) => type)).toEqual(['shell', 'local_shell', 'apply_patch', 'computer']);
  expect([server.modelRefusals, input.at(-1).acknowledged_safety_checks]).toEqual([[], [{ id: 'check' }]]);
  const seen = await inPage(
    async (url) => (await load('ready-made')).inspect(url, 10, 10),
    input.at(-1).output.image_url,
  );
  expect(seen).toEqual([300, 200, 0, 255, 0, 255]);
});
