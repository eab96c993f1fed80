addEventListener('message', ({ source, ports: [port] }) => {
  if (source !== parent || origin !== 'null') return;
  const workers = new Map();
  const orders = {
    makeUrl: (parts, options) => URL.createObjectURL(new Blob(parts, options)),
    revokeUrl: (url) => URL.revokeObjectURL(url),
    start(worker, url, options, limit) {
      workers.set(worker, new Worker(url, options));
      const report = ({ message = '' }) => port.postMessage({ worker, error: message.slice(0, limit) });
      workers.get(worker).addEventListener('error', report, { once: true });
      workers.get(worker).onerror = (event) => event.preventDefault();
    },
    post: (worker, message, transfer) => workers.get(worker).postMessage(message, transfer),
    terminate(worker) {
      workers.get(worker).terminate();
      workers.delete(worker);
    },
  };
  port.onmessage = ({ data: { id, order, args } }) => {
    try {
      port.postMessage({ id, value: orders[order]?.(...args) });
    } catch (thrown) {
      port.postMessage({ id, error: String(thrown) });
    }
  };
  port.onmessageerror = () => port.postMessage({ error: 'The frame could not read a message.' });
});
