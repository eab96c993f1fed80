import { BatchError } from 'toolpool';
import type { Endpoint } from './endpoint.js';

/** A page cannot tell a CORS refusal from a dead server, except that a request whose reply it may not read gets past one. */
function isUp(url: string): Promise<boolean> {
  return fetch(url, { mode: 'no-cors', credentials: 'omit', signal: AbortSignal.timeout(3_000) }).then(
    () => true,
    () => false,
  );
}

const messageOf = (error: unknown): string => String(Object(error).message ?? error).slice(0, 300);

/** Says what went wrong with a turn, and what to do about it. */
export async function adviceFor(error: unknown, endpoint?: Endpoint): Promise<string> {
  if (error instanceof BatchError) {
    return `The reply broke off, and what arrived is kept. Try again; if it never starts, check the endpoint.\nDetails: ${messageOf(error.cause)}`;
  }
  const said = messageOf(error);
  // Both SDKs give their own errors a `status`, which is undefined when no response came.
  if (!endpoint || !('status' in Object(error))) return said;
  const { status } = error as { status?: number };
  if (status === 401 || status === 403) return `The endpoint refused the key. Check the API key.\nDetails: ${said}`;
  if (status === 404 || status === 405)
    return `Nothing was found there. Check the endpoint's path and the model's name.\nDetails: ${said}`;
  if (status === 429 || (status && status >= 500))
    return `The endpoint is busy or failing. Wait, and try again.\nDetails: ${said}`;
  if (status) return `The endpoint refused the request. Check that the model can call tools.\nDetails: ${said}`;
  return (await isUp(endpoint.url))
    ? `The server is up, but its CORS settings refuse this page, or it redirects. Check the URL, and allow the origin ${location.origin} (in Ollama, with OLLAMA_ORIGINS).`
    : `Nothing answers at ${endpoint.url}. Check the address, and that the server is running.`;
}
