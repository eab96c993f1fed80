import { AbstractAgent, HttpAgent } from '@ag-ui/client';
import { runAgUi } from 'toolpool/ag-ui';
import { obey } from '../obey.js';
import * as pools from '../pools.js';

/** An agent on the stand-in server, and `say`, which sends it a text or a script. */
function chat(pool, initialMessages = []) {
  const agent = new HttpAgent({ url: '/agent', initialMessages });
  async function say(script, options) {
    const content = typeof script === 'string' ? script : JSON.stringify(script);
    agent.addMessage({ id: crypto.randomUUID(), role: 'user', content });
    const outcome = await runAgUi(pool, agent, options);
    return { ...outcome, text: agent.messages.at(-1).content };
  }
  return { agent, say, answers: () => agent.messages.filter(({ role }) => role === 'tool') };
}

Object.assign(window, pools, { AbstractAgent, HttpAgent, runAgUi, chat });
if (location.search === '?obey') obey();
