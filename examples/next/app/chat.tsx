'use client';
import { isToolUIPart } from 'ai';
import { useToolChat } from 'toolpool/ai-sdk/react';
import { useCalls, useToolPool } from 'toolpool/react';
import { Call } from './call';
import { useSavedMessages } from './use-saved-messages';

// Next hot-reloads only what the page imports. With this line, editing a tool restarts the workers.
if (process.env.NODE_ENV === 'development') void import('../tools/definitions');

const SUGGESTIONS = [
  'Count the primes below 1000000 and below 20000000',
  'Count the primes below 9000000000',
  'Draw teal, and tell me the time',
  'Save a note: buy milk',
];

export function Chat() {
  const pool = useToolPool({
    worker: () => new Worker(new URL('../tools/tools.worker.ts', import.meta.url), { type: 'module' }),
    approve: 'wait',
  });
  const calls = useCalls(pool);
  const { messages, setMessages, sendMessage, stop, status, error } = useToolChat(pool);
  const isLoaded = useSavedMessages(messages, setMessages);

  return (
    <>
      <div role="log">
        {messages.map(({ id, role, parts }) => (
          <article key={id} className={role}>
            {parts.map((part, index) => {
              if (part.type === 'text') return <p key={index}>{part.text}</p>;
              if (!isToolUIPart(part)) return null;
              const live = calls.find((call) => call.providerCallId === part.toolCallId);
              return <Call key={index} part={part} live={live} decide={pool.decide} />;
            })}
          </article>
        ))}
      </div>
      {error && <p role="alert">{error.message}</p>}
      <form action={(form) => void sendMessage({ text: String(form.get('text')) })}>
        <fieldset disabled={!isLoaded}>
          <input name="text" aria-label="Message" autoComplete="off" required />
          <button>Send</button>
          <button type="button" onClick={stop} disabled={status === 'ready' || status === 'error'}>
            Stop
          </button>
          <output className="quiet">{status}</output>
        </fieldset>
      </form>
      <fieldset disabled={!isLoaded}>
        {SUGGESTIONS.map((text) => (
          <button key={text} onClick={() => sendMessage({ text })}>
            {text}
          </button>
        ))}
      </fieldset>
    </>
  );
}
