import type { ToolCall, ToolResult } from '../shared/call.js';

/** What a protocol may ask of its channel. */
export interface Link {
  /** Runs a call and sends `toMessage` of its result, cut to fit. False if its id is not new. */
  start(call: ToolCall, toMessage: (result: ToolResult) => object, onAnswered?: () => void): boolean;
  /** Nothing is sent for a cancelled call. */
  cancel(id: string): void;
  cancelAll(): void;
  send(message: object): void;
}

/** Translates one engine's messages. Its members are not public: use the ones that come with the library. */
export interface Protocol {
  longestCallMs?: number;
  /** Gives the function that reads one channel's messages, so that a protocol can serve a reconnect too. */
  open(link: Link): (message: Record<string, unknown>) => void;
}

export const textOr = (value: unknown): string => (typeof value === 'string' ? value : '');
export const listOr = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
