import { BatchError } from 'toolpool';
import { RunawayError } from '../agent.js';
import { requestUrl, type Endpoint } from './endpoint.js';
import { chainOf, messageOf, NotAStreamError, SilenceError, statusOf, TooLongError } from './errors.js';

const DETAIL_CHARS = 300;
/** A spent account comes as 402, as OpenAI's 429 and as Anthropic's 400. */
const SPENT = /insufficient_quota|billing_error|credit balance|API usage limits/i;

const TOO_LONG = {
  latest:
    'Your last message, with the work done for it, is too long for this model, so the model has forgotten it. ' +
    'Ask for less at a time. If even a short message fails, give the model a larger context.',
  oldest: 'The chat is too long for this model, so the model has forgotten its older half. Try again, or go on.',
};

/** A page cannot tell a CORS refusal from a dead server, except that a request whose reply it may not read gets past one. */
function isUp(url: string): Promise<boolean> {
  return fetch(url, { mode: 'no-cors', credentials: 'omit', signal: AbortSignal.timeout(3_000) }).then(
    () => true,
    () => false,
  );
}

function checkPath({ provider, url }: Endpoint): string {
  const lacksVersion = provider === 'openai' && !/\/v\d/.test(new URL(url).pathname);
  return `Check the endpoint's path${lacksVersion ? ': most end in /v1' : ''}.`;
}

function adviceForStatus(status: number, error: Error, endpoint: Endpoint): string {
  const { code, type } = error as { code?: unknown; type?: unknown };
  if (status === 402 || SPENT.test(`${code} ${type} ${error.message}`))
    return 'The account is out of credit or quota, so waiting will not help. Check its billing, or use another key.';
  if (status === 401) return 'The endpoint refused the key. Check the API key.';
  if (status === 403) return 'The endpoint refused access. Check the API key, and that it may use this model.';
  if (status === 404 && /\bmodel\b/i.test(error.message) && error.message.includes(endpoint.model))
    return `The endpoint has no model named ${endpoint.model}. Check the model's name.`;
  if (status === 404 || status === 405) return `Nothing was found there. ${checkPath(endpoint)}`;
  if (status === 408 || status === 429 || status >= 500) return 'The endpoint is busy or failing. Wait, and try again.';
  if (/tool|function/i.test(error.message))
    return 'The endpoint refused the request. Check that the model can call tools.';
  return 'The endpoint refused the request, for the reason below. If every message fails, start a new chat.';
}

/** The advice, and what the endpoint said if that adds to it. */
async function diagnose(error: unknown, endpoint: Endpoint): Promise<[advice: string, details?: string]> {
  if (error instanceof TooLongError) return [TOO_LONG[error.dropped], error.message];
  for (const cause of chainOf(error)) {
    if (cause instanceof SilenceError) return [`${cause.message} Check that its server is at work, and try again.`];
    if (cause instanceof NotAStreamError) {
      const what = cause.message.startsWith('<') ? 'a web page' : 'something else';
      return [`The endpoint answered with ${what}, not a model's stream. ${checkPath(endpoint)}`, cause.message];
    }
  }
  if (error instanceof BatchError) {
    return ['The reply broke off, and what arrived is kept. Try again.', messageOf(error.cause)];
  }
  const status = statusOf(error);
  if (status) return [adviceForStatus(status, error as Error, endpoint), messageOf(error)];
  // Both SDKs give their own errors a `status`, which is undefined when no response came.
  if (!('status' in Object(error))) return ['The request could not be made.', messageOf(error)];
  if (!(await isUp(endpoint.url))) return ['Nothing answers there. Check the address, and that the server is running.'];
  return [
    `The server is up, but its CORS settings refuse this page, or it redirects. ${checkPath(endpoint)} ` +
      `Then allow the origin ${location.origin} (in Ollama, with OLLAMA_ORIGINS).`,
  ];
}

/** Says what went wrong with a turn, and what to do about it. */
export async function adviceFor(error: unknown, endpoint?: Endpoint): Promise<string> {
  const runaway = chainOf(error).find((cause) => cause instanceof RunawayError);
  if (runaway) return `${runaway.message} It was stopped. Ask for less at a time, or try again.`;
  if (!endpoint) return messageOf(error);
  const [advice, details] = await diagnose(error, endpoint);
  const lines = [advice, `Tried: ${requestUrl(endpoint)}`];
  if (details) lines.push(`Details: ${details.replace(/\s+/g, ' ').slice(0, DETAIL_CHARS)}`);
  return lines.join('\n');
}
