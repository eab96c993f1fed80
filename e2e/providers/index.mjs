// Stand-ins for the providers' APIs. Each refuses history that its provider refuses.
//
// The user's message is the script: `{ calls: [{ name, args }] }` as JSON makes the model call those tools.
// An `args` that is a string is sent as it is, where the API sends text.
// With `pauseAt: n` a stream stalls inside call n until `/hit/resume`; with `breakAt: n` it is cut there.
// A path with `/no-cors/`, `/moved/` or `/missing/` in it fails in that way, and so does the key `wrong-key`.
// `pauseAfter: n` stalls a stream after n events, or before its headers if n is 0. `gapMs` spaces the events out.
// `text` is what the model says, in pieces of `pieceChars`, and `ending` the provider's reason to stop.
// `repeat: n` makes the calls n times over. Over Chat Completions, `deltas` are sent as they are, before the text.
// `server.modelAnswer`, as `{ status, type, body }`, answers every request in the model's place.
// Messages that are longer than `server.contextChars` together are refused.
// To tool results the model answers `Saw: ` and their texts, joined by ` | `.
// Over Chat Completions, `server.modelTurns` can script the model's first turns instead, whatever the user says.
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import * as anthropic from './anthropic.mjs';
import * as gemini from './gemini.mjs';
import * as chat from './openai-chat.mjs';
import * as responses from './openai-responses.mjs';

const PROVIDERS = [
  [/chat\/completions$/, chat],
  [/responses$/, responses],
  [/v1\/messages$/, anthropic],
  [/generateContent$/i, gemini],
];

function planFor({ turn, results, userText }, { modelTurns, modelRequests }) {
  const serial = modelRequests.length;
  if (modelTurns[turn]) return calling(modelTurns[turn], serial);
  if (results.length) return { text: `Saw: ${results.join(' | ')}`, calls: [] };
  if (!userText.startsWith('{')) return { text: `You said: ${userText}`, calls: [] };
  return calling(JSON.parse(userText), serial);
}

function calling(plan, serial) {
  const calls = Array.from({ length: plan.repeat ?? 1 }, () => plan.calls).flat();
  return {
    text: 'On it.',
    ...plan,
    calls: calls.map((call, index) => ({ id: `call_${serial}_${index}`, args: {}, ...call })),
  };
}

export async function serveModel(server, pathname, request, response) {
  const send = (status, body) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  if (!pathname.includes('/no-cors/')) {
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-allow-headers', request.headers['access-control-request-headers'] ?? '*');
  }
  if (request.method === 'OPTIONS') return response.end();
  if (pathname.includes('/moved/')) return response.writeHead(307, { location: '/hit/moved' }).end();
  const provider = !pathname.includes('/missing/') && PROVIDERS.find(([pattern]) => pattern.test(pathname))?.[1];
  if (!provider || request.method !== 'POST') return send(404, { error: { message: 'No such endpoint' } });
  if (/wrong-key/.test(`${request.headers.authorization} ${request.headers['x-api-key']}`)) {
    return send(401, { error: { message: 'Incorrect API key provided' } });
  }

  const body = await json(request);
  server.modelRequests.push({ body, headers: request.headers });
  if (server.modelAnswer) {
    const { status, type = 'application/json', body: answer } = server.modelAnswer;
    return response.writeHead(status, { 'content-type': type }).end(answer);
  }
  const said = body.messages?.filter(({ role }) => role !== 'system') ?? [];
  if (JSON.stringify(said).length > server.contextChars) return send(400, { error: provider.TOO_LONG });
  const heard = provider.read(body);
  if (heard.refusal) {
    server.modelRefusals.push(heard.refusal);
    return send(400, { error: { type: 'invalid_request_error', message: heard.refusal } });
  }
  const plan = planFor(heard, server);
  if (!body.stream && !pathname.includes('stream')) return send(200, provider.whole(plan));

  if (plan.pauseAfter === 0) await server.hit('resume');
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const split = plan.pieceChars && ((text) => text.match(new RegExp(`.{1,${plan.pieceChars}}`, 'gs')) ?? ['']);
  let sent = 0;
  // A number among the events marks the middle of the call at that position.
  for (const event of provider.events(plan, split)) {
    if (response.destroyed) return;
    if (event === plan.pauseAt) await server.hit('resume');
    if (event === plan.breakAt) return response.end();
    if (typeof event === 'number') continue;
    const name = event.type ? `event: ${event.type}\n` : '';
    response.write(`${name}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    if (++sent === plan.pauseAfter) await server.hit('resume');
    if (plan.gapMs) await delay(plan.gapMs);
  }
  response.end();
}
