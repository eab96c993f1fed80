// The frame script of `javascriptTool({ tools })`, as the long-lived home of an interpreter.
import { LauncherFrame } from '../../../src/tools/sandbox/launcher-frame.js';

const POLICY = "default-src 'none'; script-src 'unsafe-inline' blob:; worker-src blob:; connect-src blob:";

const WORKER = `
  onmessage = async ({ data: { port, buffer, moduleUrl } }) => {
    const { sum } = await import(moduleUrl);
    const isLive = (url) => {
      const request = new XMLHttpRequest();
      request.open('GET', url, false);
      try { request.send(); } catch {}
      return request.status === 200;
    };
    port.onmessage = ({ data: flag }) => {
      if (!flag) throw new Error('Uncaught in the worker');
      port.postMessage(isLive(flag));
      while (isLive(flag));
      port.postMessage('stopped');
    };
    port.postMessage(sum(new Uint8Array(buffer)));
  };`;

export async function liveLong(rounds) {
  const frame = new LauncherFrame({ policy: POLICY });
  const { port1, port2 } = new MessageChannel();
  const next = () => frame.wait(new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data))));
  const { buffer } = new Uint8Array(32e6).fill(1);
  const module = 'export const sum = (bytes) => bytes.reduce((a, b) => a + b)';
  const moduleUrl = await frame.makeUrl([module], 'text/javascript');
  await frame.start(WORKER, { port: port2, buffer, moduleUrl }, [port2, buffer]);
  const observed = { sum: await next(), bytesLeftOnPage: buffer.byteLength, stops: 0 };

  for (let round = 0; round < rounds; round++) {
    const flag = await frame.makeUrl();
    port1.postMessage(flag);
    const wasLive = await next();
    const [answer] = await Promise.all([next(), frame.revokeUrl(flag)]);
    if (wasLive && answer === 'stopped') observed.stops++;
  }

  port1.postMessage('');
  const messageOf = (promise) => promise.catch(({ message }) => message);
  const errors = [await messageOf(next()), await messageOf(frame.makeUrl())];
  return { ...observed, errors, frames: document.querySelectorAll('iframe').length };
}
