// Sandboxed code in a chaos run: a tool that follows its plan as a model's JavaScript, and an audit of what it opens.
import { javascriptTool } from 'toolpool/sandbox';

const ACTS = {
  answer: '',
  wait: 'await new Promise((resolve) => setTimeout(resolve, 2));',
  throw: 'throw new Error(`Thrown by ${token};`);',
  hang: 'await new Promise(() => setInterval(() => {}, 1_000));',
  spin: 'for (;;);',
};

const codeFor = (plan) => `
  const { token, children = [], together } = ${JSON.stringify(plan)};
  async function callChild(child) {
    const text = await tools[child.name](child).catch(({ message }) => message);
    const quoted = /(?:token|Thrown by) (\\d+);/.exec(text)?.[1];
    if (quoted && Number(quoted) !== child.token) throw new Error('A child got the answer of ' + quoted);
  }
  const awaited = children.filter((child) => !child.loose);
  if (together) await Promise.all(awaited.map(callChild));
  else for (const child of awaited) await callChild(child);
  // The sandbox waits for a call that the code forgot, but cancels one that lost a race.
  for (const child of children) if (child.loose) await Promise.race([tools[child.name](child), 0]);
  ${ACTS[plan.act]}
  return 'token ' + token + ';';`;

/** `javascriptTool`, but its arguments are a plan, as those of the other tools are. */
export function codeTool(names, note) {
  // A frame takes about as long to start as the pool allows other calls to run.
  const tool = javascriptTool({ tools: names, timeoutMs: 600 });
  function run(plan, context) {
    note({ ran: plan.token });
    return tool.run({ code: codeFor(plan) }, context);
  }
  return { ...tool, input: undefined, run };
}

/** Holds the page to a frame for each user of the pool, and two open channels for each frame. */
export class SandboxAudit {
  peakFrames = 0;
  peakChannels = 0;
  #channels = new Set();
  #audit;

  constructor(audit, users) {
    this.#audit = audit;
    const [channels, count] = [this.#channels, () => this.#count(users)];
    window.MessageChannel = class extends MessageChannel {
      constructor() {
        super();
        const { port1 } = this;
        const close = port1.close.bind(port1);
        port1.close = () => (channels.delete(port1), close());
        channels.add(port1);
      }
    };
    new MutationObserver(count).observe(document.documentElement, { childList: true });
  }

  checkAtRest() {
    this.#count(0);
  }

  #count(most) {
    const [frames, channels] = [document.querySelectorAll('iframe').length, this.#channels.size];
    this.peakFrames = Math.max(this.peakFrames, frames);
    this.peakChannels = Math.max(this.peakChannels, channels);
    if (frames > most) this.#audit.fault(`There are ${frames} frames, and there may be ${most}`);
    // The library keeps one more for good, to wait for the page's next task.
    if (channels > 2 * frames + 1) this.#audit.fault(`${channels} channels are open for ${frames} frames`);
  }
}
