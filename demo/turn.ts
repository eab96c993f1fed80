// One turn on screen: from a user's message to the model's last word, a Stop or a problem.
import type { RunOptions } from 'toolpool';
import { adviceFor } from './models/advice.js';
import type { Prompt } from './models/conversation.js';
import { endCalls, showNote, showProblem } from './view/chat.js';
import { noteAnswers } from './view/inspector.js';
import { Reply } from './view/reply.js';
import type { Speaker } from './view/settings.js';

const CUT_OFF = 'The reply was cut off before its end, most likely by a limit on its length.';
const REFUSED = "The model refused, or its provider's filter stopped the reply. Reword it, or start a new chat.";

export interface TurnOptions extends RunOptions {
  signal: AbortSignal;
  retry(): void;
}

export async function takeTurn(speaker: Speaker, prompt: Prompt, { retry, ...options }: TurnOptions): Promise<void> {
  let reply: Reply | undefined;
  try {
    const ending = await speaker.converse(prompt, {
      ...options,
      onRequest: () => (reply = new Reply(speaker.name)),
      onStep(answers) {
        reply?.end();
        endCalls();
        noteAnswers(answers);
      },
    });
    if (ending === 'cut_off') showProblem(CUT_OFF, retry, 'Go on');
    else if (ending === 'refused') showProblem(REFUSED);
    else if (!reply?.hasText) showNote('The model ended its turn with no text.');
  } catch (error) {
    reply?.end();
    if (options.signal.aborted) showNote('Stopped. The conversation can go on.');
    else showProblem(await adviceFor(error, speaker.endpoint), retry);
  }
}
