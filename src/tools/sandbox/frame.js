addEventListener('message', ({ source, data: { script, limit }, ports: [port] }) => {
  if (source !== parent) return;
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: 'text/javascript' })));
  const end = (kind, text) => {
    worker.onmessage = worker.onerror = null;
    port.postMessage({ kind, text: String(text).slice(0, limit) });
  };
  worker.onmessage = ({ data }) => end(data.failed ? 'failed' : 'returned', data.text);
  worker.onerror = (event) => {
    event.preventDefault();
    end(event.message ? 'failed' : 'blocked', event.message);
  };
  port.onmessage = () => port.postMessage({ kind: 'alive' });
});
