import { expect, test } from './fixtures.js';

const at = (top, more = '') =>
  `style="position: absolute; left: 0; top: ${top}px; width: 200px; height: 20px; ${more}"`;
const click = (y, more) => ({ type: 'click', x: 10, y, ...more });
const keys = (...names) => ({ type: 'keypress', keys: names });
const type = (text) => ({ type: 'type', text });

/** Gives the function that runs one call's actions on a screen with this content. */
async function screenWith(inPage, html) {
  await inPage(async (content) => {
    window.log = [];
    window.pool = makePool({ worker: undefined, pageTools: (await load('ready-made')).makeScreen(content) }).pool;
  }, html);
  return (...actions) => inPage(async (list) => (await pool.run([call('computer', { actions: list })]))[0], actions);
}

test('the element driver fills in and submits a form', async ({ inPage }) => {
  const act = await screenWith(
    inPage,
    `<form onsubmit="log.push(Object.fromEntries(new FormData(this))); return false">
      <input name="name" value="old" ${at(0)}><textarea name="text" ${at(30)}></textarea>
      <select name="size" ${at(60)}><option>Small<option>Medium<option>Large</select>
      <label ${at(90)}><input type="checkbox" name="a"></label><input type="checkbox" name="b" ${at(120)}>
      <button ${at(150)}>Send</button>
    </form>`,
  );
  await act(click(10), type('er'), keys('BACKSPACE'), keys('HOME'), type('b'), keys('ENTER'));
  await act(keys('CTRL', 'A'), type('né😀\tone\ntwo\t'), type('med'), keys('DOWN'));
  await act({ type: 'click', x: 150, y: 100 }, keys('TAB'), keys('SPACE'), click(160));
  expect(await inPage(() => log)).toEqual([
    { name: 'bolde', text: '', size: 'Small' },
    { name: 'né😀', text: 'one\ntwo', size: 'Large', a: 'on', b: 'on' },
  ]);
});

test('nothing outside the element can be reached', async ({ inPage, page }) => {
  const act = await screenWith(inPage, `<input id="inside" ${at(0)}><input onkeydown="outside.focus()" ${at(30)}>`);
  await page.focus('#outside');
  expect((await act(type('x'))).content).toContain('Nothing has the focus');
  await act(click(10));
  await page.focus('#outside');
  await act(type('a'), keys('TAB'), type('b'));
  await expect(page.locator('#inside')).toHaveValue('a');
  await expect(page.locator('#outside')).toHaveValue('');
  expect(await act(click(200))).toMatchObject({
    status: 'error',
    content: expect.stringContaining('(10, 200) is outside the screen, which is 300 by 200'),
    images: [{ mediaType: 'image/png' }],
  });
});

test('the mouse clicks, drags and scrolls, and the screenshot follows', async ({ inPage }) => {
  const names = ['dblclick', 'contextmenu', 'pointerdown', 'pointerup'];
  const handlers = names.map((name) => `on${name}="log.push([event.type, event.offsetX, event.shiftKey].join())"`);
  const act = await screenWith(
    inPage,
    `<div ${handlers.join(' ')} ${at(0)}></div><button disabled onclick="log.push('disabled')" ${at(30)}></button>
    <div ${at(100, 'height: 50px; overflow: auto')}><div style="height: 50px"></div><div style="height: 50px; background: blue"></div></div>`,
  );
  const path = [10, 50, 90].map((x) => ({ x, y: 5 }));
  await act({ type: 'drag', path }, click(5, { button: 'right', keys: ['SHIFT'] }), click(40));
  const { images } = await act({ type: 'double_click', x: 7, y: 5 }, { type: 'scroll', x: 5, y: 110, scroll_y: 50 });
  expect((await inPage(() => log)).join(' ')).toBe(
    'pointerdown,10,false pointerup,90,false pointerdown,10,true pointerup,10,true contextmenu,10,true ' +
      'pointerdown,7,false pointerup,7,false pointerdown,7,false pointerup,7,false dblclick,7,false',
  );
  const url = `data:image/png;base64,${images[0].base64}`;
  const colours = await inPage(async (png) => {
    const { inspect } = await load('ready-made');
    return [await inspect(png, 5, 110), await inspect(png, 250, 180)];
  }, url);
  expect(colours).toEqual([
    [300, 200, 0, 0, 255, 255],
    [300, 200, 255, 255, 255, 255],
  ]);
});

test('a screenshot shows what was typed, ticked and chosen', async ({ inPage }) => {
  const act = await screenWith(
    inPage,
    `<style>* { outline: none }</style><input ${at(0)}><textarea ${at(30)}></textarea><input type="checkbox" ${at(60)}>
    <select ${at(90)}><option>One<option>Two</select>`,
  );
  const pictures = new Set();
  for (const actions of [[], [click(10), type('a')], [click(40), type('a')], [click(70)], [click(100), type('two')]]) {
    pictures.add((await act(...actions, click(190))).images[0].base64);
  }
  expect(pictures.size).toBe(5);
});
