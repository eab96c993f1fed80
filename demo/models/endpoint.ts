import { watchedFetch } from './watched-fetch.js';

export interface Endpoint {
  provider: 'openai' | 'anthropic';
  url: string;
  model: string;
  key: string;
}

/** The path that each SDK adds to its base URL, and what of it a user may have typed too. */
const PATHS = {
  openai: { added: '/chat/completions', typed: /(\/chat\/completions)?\/*$/ },
  anthropic: { added: '/v1/messages', typed: /(\/v1(\/messages)?)?\/*$/ },
};

const baseUrl = ({ provider, url }: Endpoint): string => url.replace(PATHS[provider].typed, '');

export const requestUrl = (endpoint: Endpoint): string => baseUrl(endpoint) + PATHS[endpoint.provider].added;

/** The options that both SDKs take. */
export function clientOptions(endpoint: Endpoint): {
  baseURL: string;
  apiKey: string;
  dangerouslyAllowBrowser: true;
  maxRetries: number;
  fetch: typeof fetch;
} {
  return {
    baseURL: baseUrl(endpoint),
    // A local server wants no key, but the SDKs insist on one.
    apiKey: endpoint.key || 'none',
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
    fetch: watchedFetch,
  };
}

/** What must be put right before a request is made. Given no URL, an SDK would send the key to its own default. */
export function mistakeIn(endpoint: Endpoint): string | undefined {
  const url = baseUrl(endpoint);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    return 'Enter the endpoint as a full URL, with http:// or https://.';
  if (!endpoint.model) return 'Enter the name of a model that the endpoint serves.';
  if (/[^ -~]/.test(endpoint.key)) return 'The API key has a character that no key has. Paste it again.';
}
