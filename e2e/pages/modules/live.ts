import { createClient } from '@anam-ai/js-sdk';
import { GoogleGenAI } from '@google/genai';
import { anam, registerWithAnam } from 'toolpool/anam';
import { attachChannel } from 'toolpool/channel';
import { geminiLive } from 'toolpool/gemini';
import { openaiRealtime } from 'toolpool/openai';
import { engines } from '../../../src/testing/engines.js';

const once = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

/** Connects two peers in this page, over loopback alone and with no ICE servers. `near` has made its data channel. */
async function connectPeers(near) {
  const far = new RTCPeerConnection();
  const announced = once(far, 'datachannel');
  for (const [from, to] of [
    [near, far],
    [far, near],
  ]) {
    await from.setLocalDescription();
    while (from.iceGatheringState !== 'complete') await once(from, 'icegatheringstatechange');
    const { type, sdp } = from.localDescription;
    await to.setRemoteDescription({ type, sdp: sdp.replace(/^a=candidate:(?!.* 127\.0\.0\.1 ).*\r\n/gm, '') });
  }
  const { channel } = await announced;
  // Chromium now and then drops what is sent on a channel that it has only just announced, even after `open`.
  const isOpen = ({ type, state }) => type === 'data-channel' && state === 'open';
  while (![...(await far.getStats()).values()].some(isOpen));
  return channel;
}

async function dataChannelPair() {
  const connection = new RTCPeerConnection();
  const near = connection.createDataChannel('session');
  const [far] = await Promise.all([connectPeers(connection), once(near, 'open')]);
  return { near, far, connection };
}

/** Two WebSockets that the server joins. It sends Gemini's messages in binary frames, as Gemini does. */
async function socketPair(name) {
  const room = crypto.randomUUID();
  const [near, far] = [name === 'geminiLive' ? 'binary' : 'text', 'text'].map(
    (frames) => new WebSocket(`ws://${location.host}/${room}?${frames}`),
  );
  await Promise.all([near, far].map((end) => once(end, 'open')));
  return { near, far };
}

/** Plays the engine on the far end of a connection. */
function engineOn(far, name) {
  const answers = [];
  far.addEventListener('message', ({ data }) => {
    const answer = engines[name].answer(JSON.parse(data));
    if (answer) answers.push(answer);
  });
  const say = (...messages) => messages.flat().forEach((message) => far.send(JSON.stringify(message)));
  const answered = async (count) => {
    while (answers.length < count) await once(far, 'message');
  };
  const ask = (...call) => (say(engines[name].call(...call)), answered(answers.length + 1));
  return { ...engines[name], far, answers, say, answered, ask };
}

// One protocol value serves every connection, as it may in an application.
const PROTOCOLS = { anam: anam({ sessionId: 'session' }), openaiRealtime: openaiRealtime(), geminiLive: geminiLive() };

export async function connect(pool, name) {
  const pair = await (name === 'anam' ? dataChannelPair() : socketPair(name));
  attachChannel(pool, pair.near, PROTOCOLS[name], { connection: pair.connection });
  return { ...engineOn(pair.far, name), pair };
}

/** `@google/genai`'s own session. `greeting` is said right behind `setupComplete`; without one, the engine hangs up. */
export async function geminiSdk(pool, greeting, callbacks) {
  const room = crypto.randomUUID();
  const far = new WebSocket(`ws://${location.host}/${room}?text`);
  await once(far, 'open');
  // The SDK appends its own path and query, which the second `?` keeps apart from the relay's.
  const ai = new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl: `${location.origin}/${room}?binary?` } });
  const config = { tools: geminiLive.declare(await pool.tools()) };
  const connecting = geminiLive.connect(pool, ai.live, { model: 'stand-in', config, callbacks });
  const { setup } = JSON.parse((await once(far, 'message')).data);
  const engine = engineOn(far, 'geminiLive');
  if (greeting) engine.say({ setupComplete: {} }, greeting);
  else far.close();
  return { ...engine, setup, session: await connecting };
}

/** The real SDK, with only its REST call and its signalling left out. */
export async function anamSdk(pool) {
  const token = `.${btoa(JSON.stringify({ type: 'ephemeral' }))}.`;
  const client = createClient(token, { disableInputAudio: true, metrics: { disableClientMetrics: true } });
  const undo = await registerWithAnam(pool, client);
  async function startSession(sessionId) {
    client.apiClient.startSession = async () => ({
      sessionId,
      engineHost: location.host,
      engineProtocol: 'http',
      clientConfig: {},
    });
    await client.startSession();
    const connection = (client.streamingClient.peerConnection = new RTCPeerConnection());
    await client.streamingClient.setupDataChannels();
    const opened = new Promise((resolve) => client.addListener('DATA_CHANNEL_OPEN', resolve));
    const [far] = await Promise.all([connectPeers(connection), opened]);
    return engineOn(far, 'anam');
  }
  return { client, undo, startSession };
}
