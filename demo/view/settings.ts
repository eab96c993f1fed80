// The choice of model. A key lives in its field alone, and each provider has its own, so none is sent to another.
import { claude } from '../models/anthropic.js';
import type { Conversation } from '../models/conversation.js';
import type { Endpoint } from '../models/endpoint.js';
import { openaiCompatible } from '../models/openai-compatible.js';
import { scripted } from '../models/scripted.js';
import { byId } from './dom.js';

export interface Speaker {
  converse: Conversation;
  /** Absent for the scripted model. */
  endpoint?: () => Endpoint;
}

function remote(kind: string, connect: (endpoint: () => Endpoint) => Conversation): Speaker {
  const read = (field: string): string => byId<HTMLInputElement>(`${kind}-${field}`).value.trim();
  const endpoint = (): Endpoint => ({ url: read('url'), model: read('model'), key: read('key') });
  return { converse: connect(endpoint), endpoint };
}

export const SCRIPTED: Speaker = { converse: scripted };
const SPEAKERS: Record<string, Speaker> = {
  scripted: SCRIPTED,
  openai: remote('openai', openaiCompatible),
  anthropic: remote('anthropic', claude),
};

const choice = byId<HTMLSelectElement>('model');
export const chosenSpeaker = (): Speaker => SPEAKERS[choice.value]!;

choice.addEventListener('change', () => {
  for (const kind of Object.keys(SPEAKERS)) byId(`${kind}-settings`).hidden = kind !== choice.value;
});
