// New applications outside the checkout, for the install checks.
import { execSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Gives what a command printed. It throws, with that, if the command fails or does not end by itself. */
export function run(command, cwd) {
  try {
    return execSync(command, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'], timeout: 600_000 }).trim();
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

let packed;

/** The path of the working tree's tarball, which is built once. */
export function tarball() {
  mkdirSync('.build', { recursive: true });
  return (packed ??= resolve('.build', run('npm pack --silent --pack-destination .build').split('\n').at(-1)));
}

export function makeApp() {
  const app = mkdtempSync(join(tmpdir(), 'toolpool-app-'));
  writeFileSync(join(app, 'package.json'), '{ "private": true, "type": "module" }');
  return app;
}
