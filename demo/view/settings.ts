// The choice of model. A key lives in its field alone, and each provider has its own, so none is sent to another.
import { claude } from '../models/anthropic.js';
import type { Conversation } from '../models/conversation.js';
import type { Endpoint } from '../models/endpoint.js';
import { openaiCompatible } from '../models/openai-compatible.js';
import { scripted } from '../models/scripted.js';
import { byId } from './dom.js';

export interface Speaker {
  name: string;
  converse: Conversation;
  /** Absent for the scripted model. */
  endpoint?: Endpoint;
}

export const SCRIPTED: Speaker = { name: 'Scripted model', converse: scripted };
const PROVIDERS = { openai: openaiCompatible, anthropic: claude };

const choice = byId<HTMLSelectElement>('model');

/** The model on screen. Its fields are read once, so an edit does not reach a turn that is under way. */
export function chosenSpeaker(): Speaker {
  if (choice.value === 'scripted') return SCRIPTED;
  const provider = choice.value as Endpoint['provider'];
  const read = (field: string): string => byId<HTMLInputElement>(`${provider}-${field}`).value.trim();
  const endpoint = { provider, url: read('url'), model: read('model'), key: read('key') };
  return { name: endpoint.model, converse: PROVIDERS[provider](endpoint), endpoint };
}

choice.addEventListener('change', () => {
  for (const { value } of choice.options) byId(`${value}-settings`).hidden = value !== choice.value;
});
