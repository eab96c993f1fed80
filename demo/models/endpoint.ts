export interface Endpoint {
  url: string;
  model: string;
  key: string;
}

/** The options that both SDKs take. */
export function clientOptions({ url, key }: Endpoint): {
  baseURL: string;
  apiKey: string;
  dangerouslyAllowBrowser: true;
  maxRetries: number;
  fetchOptions: { redirect: 'error' };
} {
  return {
    baseURL: url,
    // A local server wants no key, but the SDKs insist on one.
    apiKey: key || 'none',
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
    // A redirect could carry the key to a host that the user never typed.
    fetchOptions: { redirect: 'error' },
  };
}

/** What must be put right before a request is made. Given no URL, an SDK would send the key to its own default. */
export function mistakeIn({ url, model, key }: Endpoint): string | undefined {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    return 'Enter the endpoint as a full URL, with http:// or https://.';
  if (!model) return 'Enter the name of a model that the endpoint serves.';
  if (/[^ -~]/.test(key)) return 'The API key has a character that no key has. Paste it again.';
}
