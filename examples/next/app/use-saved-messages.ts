import type { UIMessage } from 'ai';
import { useEffect, useState } from 'react';

/** Keeps the conversation through a reload of this tab. Gives whether it has been read back. */
export function useSavedMessages(messages: UIMessage[], setMessages: (messages: UIMessage[]) => void): boolean {
  const [isLoaded, setIsLoaded] = useState(false);
  useEffect(() => {
    if (isLoaded) return sessionStorage.setItem('messages', JSON.stringify(messages));
    setMessages(JSON.parse(sessionStorage.getItem('messages') ?? '[]'));
    setIsLoaded(true);
  }, [isLoaded, messages, setMessages]);
  return isLoaded;
}
