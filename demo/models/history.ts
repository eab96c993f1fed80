// Each provider's history, and how one is cut down when it outgrows the model.
export interface AnyMessage {
  role: string;
  content?: unknown;
}

const histories: AnyMessage[][] = [];

export function newHistory<Message extends AnyMessage>(): Message[] {
  const history: Message[] = [];
  histories.push(history);
  return history;
}

export function clearHistories(): void {
  for (const history of histories) history.length = 0;
}

const sizeOf = (value: unknown): number => JSON.stringify(value).length;

/** Tool results and images may have the user's role too, but their content is a list. */
const startsTurn = ({ role, content }: AnyMessage): boolean => role === 'user' && typeof content === 'string';

/**
 * Takes out at least half of a history, and says which part. The latest turn starts with `prompt`.
 * Only whole turns go, so no call loses its answer.
 */
export function halve(history: AnyMessage[], prompt: AnyMessage): 'latest' | 'oldest' {
  const half = sizeOf(history) / 2;
  const latest = history.indexOf(prompt);
  if (sizeOf(history.slice(latest)) >= half) {
    history.splice(latest);
    return 'latest';
  }
  let count = 0;
  for (let size = 0; count < latest && (size < half || !startsTurn(history[count]!)); count++) {
    size += sizeOf(history[count]);
  }
  history.splice(0, count);
  return 'oldest';
}
