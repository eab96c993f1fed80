// Starts a stock browser with no debugger attached, which would skew timings and take a dead frame for a dead page.
// The page takes its orders over a WebSocket instead: see `pages/obey.ts`.
import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import { findChromium, findOnPath, QUIET_FLAGS } from '../scripts/find-chromium.mjs';

/** What `pages/obey.ts` writes for `undefined`. */
const UNDEFINED = '\0undefined';

const FIREFOX_PREFS = {
  // These keep it from calling home.
  'app.normandy.enabled': false,
  'browser.aboutwelcome.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'datareporting.policy.dataSubmissionEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disabled': true,
  // This lets `openTab` work with no click.
  'dom.disable_open_during_load': false,
  // These let two peers of one page meet over loopback.
  'media.peerconnection.ice.loopback': true,
  'media.peerconnection.ice.obfuscate_host_addresses': false,
  'permissions.default.microphone': 1,
  // WebMCP needs what the header `Origin-Agent-Cluster: ?1` gives, and Chromium gives without it.
  'dom.origin_agent_cluster.default': true,
};

function findMiniBrowser() {
  const paths = readdirSync('/usr/lib').flatMap((folder) =>
    ['4.1', '4.0'].map((api) => `/usr/lib/${folder}/webkit2gtk-${api}/MiniBrowser`),
  );
  return paths.find(existsSync);
}

function need(program, advice) {
  if (!program) throw new Error(`A browser is missing. ${advice}`);
  return program;
}

const COMMANDS = {
  chromium: (profile) => [
    need(findChromium(), 'Install Chromium, or set CHROMIUM_PATH'),
    ...QUIET_FLAGS,
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    '--headless',
    '--disable-gpu',
    '--enable-precise-memory-info',
    '--js-flags=--expose-gc',
    `--user-data-dir=${profile}`,
  ],
  firefox(profile) {
    const prefs = Object.entries(FIREFOX_PREFS).map(
      (pref) => `user_pref(${pref.map((part) => JSON.stringify(part))});`,
    );
    writeFileSync(join(profile, 'user.js'), prefs.join('\n'));
    const firefox = process.env.FIREFOX_PATH ?? findOnPath('firefox', 'firefox-esr');
    return [need(firefox, 'Install Firefox, or set FIREFOX_PATH'), '--headless', '--no-remote', '--profile', profile];
  },
  webkit: () => [
    need(findOnPath('xvfb-run'), 'WebKitGTK needs xvfb-run: install xvfb and xauth'),
    '--auto-servernum',
    need(process.env.WEBKIT_PATH ?? findMiniBrowser(), 'Install webkit2gtk-driver, or set WEBKIT_PATH to MiniBrowser'),
  ],
};

/** Starts a browser with a new profile. `close` ends it, and removes the profile. */
export function startBrowser(engine, ...moreArgs) {
  const profile = mkdtempSync(join(tmpdir(), 'toolpool-browser-'));
  const [program, ...args] = COMMANDS[engine](profile);
  const env = { ...process.env, XDG_CACHE_HOME: profile, XDG_DATA_HOME: profile };
  // Chromium's `--remote-debugging-pipe` reads the fourth stream and writes the fifth.
  const stdio = ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'];
  // In a process group of its own, so that closing it ends its children too.
  const child = spawn(program, [...args, ...moreArgs], { detached: true, stdio, env });
  const exited = once(child, 'exit');
  const kill = () => child.exitCode === null && !child.signalCode && process.kill(-child.pid, 'SIGKILL');
  process.once('exit', kill);
  return {
    child,
    exited,
    async close() {
      process.off('exit', kill);
      kill();
      await exited;
      rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

/** Has `start` open a page of `server` that obeys, and gives it orders. */
async function command(server, start) {
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/orders`);
  const answers = on(socket, 'message');
  await once(socket, 'open');

  const { child, exited = new Promise(() => {}), close } = await start();
  const lost = Promise.race([exited, once(socket, 'close')]).then(() => ({ error: 'The page is gone' }));

  async function answer() {
    const { value, error } = await Promise.race([answers.next().then((next) => JSON.parse(next.value[0])), lost]);
    if (error) throw new Error(error);
    return value;
  }
  return {
    userAgent: await answer(),
    /** Also the id of its process group. */
    pid: child?.pid,
    run(...order) {
      socket.send(JSON.stringify(order));
      return answer();
    },
    async close() {
      await close();
      socket.terminate();
    },
  };
}

/** Opens a built page. `run(module, name, ...args)` calls an export of one of its modules, and gives the value. */
export function openBrowser(engine, server, page = 'pages') {
  return command(server, () => startBrowser(engine, `${server.url}/${page}/?obey`));
}

/** Runs a function in an open page. Its argument and value travel as JSON, and the value keeps any `undefined`. */
export async function evaluateIn(page, work, argument) {
  const json = await page.run('page', 'evaluate', String(work), { argument });
  return JSON.parse(json, (_key, value) => (value === UNDEFINED ? undefined : value));
}

/** As `openBrowser`, in a new tab of one that is open. That spares a start, which takes seconds. */
export function openTab(browser, server, url) {
  return command(server, async () => {
    await evaluateIn(browser, (address) => void (window.tab = open(address)), `${url}?obey`);
    return { close: () => evaluateIn(browser, () => tab.close()) };
  });
}
