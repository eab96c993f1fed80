// Installs a Chromium for the tests if there is none.
import { spawnSync } from 'node:child_process';
import { findChromium, findOnPath } from './find-chromium.mjs';

const run = (command) => spawnSync(command, { shell: true, stdio: 'inherit' });

if (!findChromium()) run('npx playwright install --no-shell chromium');
if (!findChromium() && findOnPath('apt-get')) {
  const sudo = process.getuid() === 0 ? '' : 'sudo ';
  run(`${sudo}apt-get update -qq && ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium`);
}
if (!findChromium()) throw new Error('No Chromium could be installed. Install one, and set CHROMIUM_PATH to it');
