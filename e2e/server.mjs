import { EventEmitter, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import { serveAgUi } from './providers/ag-ui.mjs';
import { serveModel } from './providers/index.mjs';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** Joins the sockets that connect to one path. One that connects with `?binary` is sent binary frames. */
function relaySockets(http, server) {
  const sockets = new WebSocketServer({ server: http });
  return sockets.on('connection', (socket, request) => {
    [socket.room, socket.frames] = request.url.split('?');
    if (socket.room.startsWith('/hit/')) server.hits.push(socket.room.slice(5));
    const others = () => [...sockets.clients].filter((other) => other !== socket && other.room === socket.room);
    socket.on('message', (data) =>
      others().forEach((other) => other.send(data, { binary: other.frames === 'binary' })),
    );
    socket.on('close', () => others().forEach((other) => other.close()));
  });
}

/** A loopback server for the built pages in `.build`, the stand-in models, and `/hit/<name>`, which it records. */
export async function startServer() {
  const events = new EventEmitter();
  const server = {
    /** The names asked for under `/hit/`, in order. */
    hits: [],
    /** The bodies sent to a model, and the errors that it answered with. */
    modelRequests: [],
    modelRefusals: [],
    /** The model's first turns, each `{ calls }`. */
    modelTurns: [],
    /** Sent with every file when set. */
    csp: undefined,
    /** Files that match are not found. */
    missing: undefined,
    events,
    /** Resolves once `/hit/<name>` has been asked for. */
    async hit(name) {
      while (!server.hits.includes(name)) await once(events, 'hit');
    },
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      const closed = once(http.close(), 'close');
      http.closeAllConnections();
      await closed;
    },
  };

  const http = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    if (pathname.startsWith('/model/')) return serveModel(server, pathname, request, response);
    if (pathname === '/agent') return serveAgUi(server, request, response);
    if (pathname.startsWith('/hit/')) {
      const body = await text(request).catch(() => '');
      server.hits.push(pathname.slice(5));
      events.emit('hit', pathname.slice(5), body);
      return response.writeHead(200, { 'access-control-allow-origin': '*' }).end();
    }
    if (pathname === '/favicon.ico') return response.writeHead(204).end();
    const path = join('.build', pathname.replace(/\/$/, '/index.html'));
    const file = server.missing?.test(pathname) ? undefined : await readFile(path).catch(() => {});
    if (!file) return response.writeHead(404).end();
    response.setHeader('content-type', TYPES[extname(path)] ?? 'application/octet-stream');
    if (server.csp) response.setHeader('content-security-policy', server.csp);
    response.end(file);
  });
  const sockets = relaySockets(http, server);
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(server, { url: `http://127.0.0.1:${http.address().port}` });
}
