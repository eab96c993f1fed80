import { serveTools } from 'toolpool/worker';
import { chaosTools } from '../../src/testing/chaos-tools.js';
import { dice } from './modules/chaos-dice.js';

const SETUPS = { quick: 60, slow: 32, throw: 4, close: 4 };

const { place, id, seed } = JSON.parse(self.name);
const { pick } = dice(seed * 1_000_003 + id);
// A channel of its own, since a terminated worker's last messages to the page are dropped.
const notes = new BroadcastChannel('notes');

const tools = chaosTools({
  note: (news) => notes.postMessage({ ...news, worker: id }),
  close: () => self.close(),
  nextSetup: () => pick(SETUPS),
});
serveTools(tools[place]);
