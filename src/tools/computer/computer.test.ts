import { expect, onTestFinished, test, vi } from 'vitest';
import { openaiResponses } from '../../entries/openai.js';
import { codes, makePool } from '../../testing/pool.js';
import { computerTool } from '../../entries/computer.js';
import { readChord } from './keys.js';

function makeComputer(options, onAction = () => {}) {
  const done = [];
  const driver = {
    perform: (action) => (onAction(action), void done.push(action)),
    screenshot: () => ({ mediaType: 'image/png', base64: btoa(`after ${done.length}`) }),
  };
  const { pool } = makePool({}, { pageTools: { computer: computerTool(driver) }, ...options });
  async function turn(item) {
    const reply = { output: [{ type: 'computer_call', call_id: 'c', ...item }] };
    const results = await pool.run(openaiResponses.calls(reply));
    return results[0].status === 'pending'
      ? results
      : [results[0], ...openaiResponses.messages(reply, results).slice(1)];
  }
  return { pool, done, turn };
}
const CLICK = { type: 'click', x: 1, y: 2, button: 'left' };
const TYPE = { type: 'type', text: 'a' };

test('actions run in order, and then one screenshot is taken', async () => {
  const { turn, done } = makeComputer();
  const [, ...answers] = await turn({ actions: [{ ...CLICK, keys: null }, { type: 'screenshot' }, TYPE] });
  expect(done).toEqual([CLICK, TYPE]);
  expect(answers).toMatchObject([{ output: { image_url: `data:image/png;base64,${btoa('after 2')}` } }]);
});

test('a function call may send one action bare', async () => {
  const { pool, done } = makeComputer();
  await pool.run([CLICK, { action: CLICK }, { actions: CLICK }].map((args) => ({ name: 'computer', arguments: args })));
  expect(done).toEqual([CLICK, CLICK, CLICK]);
});

test.each([
  [
    { type: 'scroll', x: 0, y: 0, scrollY: 5 },
    { type: 'scroll', x: 0, y: 0, scroll_y: 5 },
  ],
  [
    { type: 'keypress', key: 'ENTER' },
    { type: 'keypress', keys: ['ENTER'] },
  ],
  [
    { action: 'click', x: 1, y: 2, modifiers: ['ALT'] },
    { type: 'click', x: 1, y: 2, keys: ['ALT'] },
  ],
  [{ ...TYPE, x: 0, y: 0, button: 'left', keys: [], path: [], scroll_x: null }, TYPE],
])('%j is read as it is meant, bare or in a list', async (action, meant) => {
  const { pool, done } = makeComputer();
  await pool.run([action, { actions: [action] }].map((args) => ({ name: 'computer', arguments: args })));
  expect(done).toEqual([meant, meant]);
});

test.each([
  [{ actions: [CLICK], display: 2 }, /does not take "display"/],
  [{ actions: [CLICK], action: TYPE }, /"actions" and "action" disagree/],
  [{ ...CLICK, actions: [TYPE] }, /does not take "actions"/],
])('%j is refused', async (args, message) => {
  const { pool, done } = makeComputer();
  const [result] = await pool.run([{ name: 'computer', arguments: args }]);
  expect([result.content, done]).toEqual([expect.stringMatching(message), []]);
});

test('a wait lasts as long as it says', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const perform = vi.fn();
  const tool = computerTool({ perform, screenshot: () => ({ mediaType: 'image/png', base64: '' }) });
  const { value } = tool.input['~standard'].validate({ actions: [{ type: 'wait', seconds: 3 }, CLICK] });
  tool.run(value, { signal: new AbortController().signal });
  await vi.advanceTimersByTimeAsync(2_999);
  expect(perform).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(perform).toHaveBeenCalledOnce();
});

test.each([
  [{ ...TYPE, x: 5, y: 5 }, /Action 2 \(type\) does not take "x"\. It takes: type, text\./],
  [{ ...CLICK, count: 2 }, /does not take "count"/],
  [{ type: 'double_click', x: 1, y: 2, button: 'right' }, /does not take "button"/],
  [{ type: 'drag', path: [{ x: 1, y: 2, z: 3 }] }, /path\.0\.z: This field is not allowed/],
  [{ type: 'teleport' }, /actions\.1\.type: .*double_click/],
  [{ type: 'click', x: 1 }, /actions\.1: .*"y"/],
])('%j is refused before any action runs', async (action, message) => {
  const { turn, done } = makeComputer();
  const [result, , note] = await turn({ actions: [CLICK, action] });
  expect([codes([result]), done]).toEqual([['invalid_arguments'], []]);
  expect(note.content).toMatch(message);
  expect(result.content.split('\n')).toHaveLength(2);
});

test('a driver’s failure says which action, with a screenshot', async () => {
  const { turn, done } = makeComputer({}, ({ type }) => {
    if (type === 'type') throw new Error('No keyboard');
  });
  const [result, answer, note] = await turn({ actions: [CLICK, TYPE, CLICK] });
  expect([codes([result]), done]).toEqual([['tool_error'], [CLICK]]);
  expect(answer.output.image_url).toContain(btoa('after 1'));
  expect(note.content).toMatch(/Action 2 of 3 \(type\) failed.*No keyboard/);
});

test('a cancel stops the remaining actions', async () => {
  const { pool, turn, done } = makeComputer({}, ({ type }) => type === 'click' && pool.cancel(1));
  expect((await turn({ actions: [CLICK, TYPE] }))[0].status).toBe('cancelled');
  await turn({ actions: [] });
  expect(done).toEqual([CLICK]);
});

test.each([
  ['approve', 'ok', 1],
  ['reject', 'rejected', 0],
  ['defer', 'pending', 0],
])('safety checks go through approval: %s', async (decision, status, ran) => {
  const asked = [];
  const { turn, done } = makeComputer({ approve: (call) => (asked.push(call.arguments), { decision }) });
  const checks = [{ id: 's', message: 'Odd site' }];
  const [result, answer] = await turn({ action: CLICK, pending_safety_checks: checks });
  expect([result.status, done.length, answer?.acknowledged_safety_checks]).toEqual([
    status,
    ran,
    ran ? checks : undefined,
  ]);
  expect((await turn({ action: CLICK, pending_safety_checks: [] }))[0].status).toBe('ok');
  expect(asked).toEqual([{ actions: [CLICK], pending_safety_checks: checks }]);
});

test('keys as models spell them', () => {
  expect(readChord(['CTRL', 'A'])).toEqual(readChord(['control+a']));
  expect(readChord(['ENTER', 'Page_Down', 'LEFT', 'ARROWUP', 'SPACE', 'f5', '+']).pressed).toEqual([
    'Enter',
    'PageDown',
    'ArrowLeft',
    'ArrowUp',
    ' ',
    'F5',
    '+',
  ]);
  expect(() => readChord(['hello'])).toThrow('no key named "hello"');
});
