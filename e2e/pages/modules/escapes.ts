const inWorker = (source) => `await new Promise((resolve, reject) => {
  const worker = new Worker(${source});
  worker.onmessage = ({ data }) => (data ? resolve() : reject());
  worker.onerror = (event) => (event.preventDefault(), reject());
})`;
const blobOf = (code) => `URL.createObjectURL(new Blob([${JSON.stringify(code)}], { type: 'text/javascript' }))`;
const opened = (made) => `await new Promise((onopen, onerror) => Object.assign(${made}, { onopen, onerror }))`;

/** Code that reaches the test's server as `/hit/<name>`, unless something stops it. Each throws if it is stopped. */
export function requests(origin) {
  const url = (name) => JSON.stringify(`${origin}/hit/${name}`);
  const fetching = (name) => `fetch(${url(name)}).then(() => postMessage(1), () => postMessage(0))`;
  return {
    fetch: `await fetch(${url('fetch')}, { mode: 'no-cors' })`,
    xhr: `const request = new XMLHttpRequest(); request.open('GET', ${url('xhr')}, false); request.send()`,
    socket: opened(`new WebSocket(${url('socket').replace('http', 'ws')})`),
    events: opened(`new EventSource(${url('events')})`),
    import: `await import(${url('import')})`,
    scripts: `importScripts(${url('scripts')})`,
    font: `await new FontFace('f', 'url(' + ${url('font')} + ')').load()`,
    cache: `await (await caches.open('requests')).add(${url('cache')})`,
    worker: inWorker(url('worker')),
    nested: inWorker(blobOf(fetching('nested'))),
    data: inWorker(JSON.stringify(`data:text/javascript,${encodeURIComponent(fetching('data'))}`)),
  };
}

export const STORAGE = {
  indexedDB: "await new Promise((onsuccess, onerror) => Object.assign(indexedDB.open('page'), { onsuccess, onerror }))",
  caches: 'await caches.keys()',
  files: 'await navigator.storage.getDirectory()',
  localStorage: 'localStorage.secret',
  cookie: 'document.cookie',
  parent: 'parent.document',
};

export const attempt = (code) => `try { ${code}; return 'got through'; } catch { return 'stopped'; }`;
