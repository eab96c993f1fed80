import fc from 'fast-check';
import { Bash } from 'just-bash/browser';
import { expect, test } from 'vitest';
import { applyChanges } from '../../shared/memory.js';
import { changesIn, entriesIn, mount } from './entries.js';

const START = 'mkdir -p d/e g; echo 1 > a; echo 2 > b; echo 3 > d/a; echo 4 > d/e/a; ln -s d l; ln -s a k';
const PATH = fc.constantFrom('a', 'b', 'k', 'd', 'd/a', 'd/e', 'g', 'l', 'l/a', './d/../b', 'new');
const COMMAND = fc.constantFrom(
  'echo x > X',
  'echo x >> X',
  'sed -i s/./y/ X',
  'sort -o X Y',
  'echo x | tee X',
  'touch -d 2001-01-01 X',
  'chmod 700 X',
  'chmod -R 711 X',
  'cp -r Y X',
  'cp -p Y X',
  'mv X Y',
  'rm -r X',
  'ln -sf Y X',
  'ln -f Y X',
  'rm -r X; mkdir X',
  'mv X moved; ln -s Y X',
  'mktemp -p X',
  'awk \'BEGIN { print 1 > "X" }\'',
);
const LINE = fc.tuple(COMMAND, PATH, PATH).map(([command, x, y]) => command.replaceAll('X', x).replaceAll('Y', y));

async function runOn(entries, script) {
  const fs = await mount(entries);
  await new Bash({ fs, cwd: '/workspace' }).exec(script).catch(() => {});
  return fs;
}

test('the changes that a file system noted are all that reading it back finds', async () => {
  const before = await entriesIn(await runOn(new Map(), START));
  const findsAll = async (lines) => {
    const fs = await runOn(before, lines.join('\n'));
    const whole = await entriesIn(fs).catch(() => fc.pre(false));
    const noted = new Map(before);
    applyChanges(noted, await changesIn(fs, before));
    expect(noted).toEqual(whole);
  };
  await fc.assert(fc.asyncProperty(fc.array(LINE, { minLength: 1, maxLength: 3 }), findsAll), {
    seed: 1,
    numRuns: 400,
  });
}, 60_000);
