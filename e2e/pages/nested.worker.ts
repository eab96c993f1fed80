import { serveTools, transfer } from 'toolpool/worker';
import { hold, never, tool } from '../../src/testing/calls.js';

const post = (name) => fetch(`/hit/${name}`, { method: 'POST' });

/** Stays busy until the page revokes `url`. */
function spinUntilRevoked(url) {
  try {
    for (;;) {
      const request = new XMLHttpRequest();
      request.open('GET', url, false);
      request.send();
    }
  } catch {}
}

let count = 0;

serveTools({
  post: tool(async ({ name }) => (await post(name)).status),
  guarded_post: tool(async ({ name }) => (await post(name)).status, { needsApproval: true }),
  post_with_token: tool(async (_args, { call }) => (await post(await call('token'))).status),
  order: tool(async (_args, { call }) => `Ordered ${await call('ask_user')}`, { timeoutMs: 1_000 }),
  hang: tool(never),
  count: tool(() => ++count, { lane: 'state' }),
  open_port: tool(
    () => {
      const { port1, port2 } = new MessageChannel();
      port1.postMessage('moved');
      return transfer({ port: port2 }, [port2]);
    },
    { appOnly: true },
  ),
  read_port: tool(async (_args, { call }) => {
    const { port } = await call('open_port');
    return new Promise((resolve) => (port.onmessage = ({ data }) => resolve(data)));
  }),
  leaves: tool(async ({ depth }, { call }) => {
    if (depth === 0) return 1;
    const [left, right] = await Promise.all([1, 2].map(() => call('leaves', { depth: depth - 1 })));
    return left + right;
  }),

  // These three try to go on after a Stop. Each holds a lock, by which the page knows when its worker is really gone.
  stubborn_parent: tool(async ({ url }, { call }) => {
    await hold('parent');
    await call('post', { name: 'before' });
    await Promise.allSettled([
      call('stubborn_child', { url }),
      call('ask_user'),
      call('guarded_post', { name: 'unapproved' }),
    ]);
    await Promise.allSettled([post('from-parent'), call('post', { name: 'from-new-child' })]);
    await never();
  }),
  stubborn_child: tool(async ({ url }, { call }) => {
    await hold('child');
    await call('busy_grandchild', { url }).catch(() => {});
    await post('from-child').catch(() => {});
    await never();
  }),
  busy_grandchild: tool(async ({ url }, { progress }) => {
    await hold('grandchild');
    progress('computing');
    spinUntilRevoked(url);
    await post('from-grandchild').catch(() => {});
    await never();
  }),
});
